/* What the program does to its own process and learns from it, for every subcommand. The layers
 * below do none of this, since they may run inside someone else's. */
#ifndef WAVELINT_DAEMON_PROCESS_H
#define WAVELINT_DAEMON_PROCESS_H

#include "readers/decoder/command.h"

/* First thing in main. From then on jansson's memory counts towards the thread's budget. */
void process_set_up(void);

/* With a message and status 2. */
_Noreturn void exit_out_of_memory(void);

/* First thing in every other thread. An arena without a guard then calls exit_out_of_memory. */
void process_set_up_thread(void);

/* How many of jansson's allocations have failed on this thread. A value built while the count
 * rose may lack a part, and must be discarded. */
unsigned json_failed_allocations(void);

/* wavelint-decode, beside this program or where it is installed. */
const struct decoder_command *process_decoder_command(void);

/* For a process that makes one check after another: memory that one frees stays for the next.
 * Threads that keep returning and faulting in pages also wait for each other in the kernel. */
void process_keep_freed_memory(void);

#endif
