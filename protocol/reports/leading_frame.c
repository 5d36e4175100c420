#include "protocol/reports/leading_frame.h"

json_t *leading_frame(const json_t *place)
{
    const json_t *frames = json_object_get(place, "source");
    for (size_t i = 0; i < json_array_size(frames); i++)
        if (!json_object_get(json_array_get(frames, i), "library"))
            return json_array_get(frames, i);
    return json_array_get(frames, 0);
}
