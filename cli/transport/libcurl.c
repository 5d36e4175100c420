#include "cli/transport/libcurl.h"

#include <dlfcn.h>

const char *libcurl_load(struct libcurl *curl)
{
    void *library = dlopen("libcurl.so.4", RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        return dlerror();
#define X(name)                                                                                    \
    curl->name = (__typeof__(curl->name))dlsym(library, "curl_" #name);                            \
    if (!curl->name)                                                                               \
        return dlerror();
    LIBCURL_FUNCTIONS(X)
#undef X
    CURLcode code = curl->global_init(CURL_GLOBAL_DEFAULT);
    return code ? curl->easy_strerror(code) : NULL;
}
