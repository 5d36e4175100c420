/* What the page reads. The other files are joined into one script, and so share one scope. */

/**
 * @typedef {object} PageData
 * @property {Cause[]} causes The most urgent first.
 * @property {string[]} files
 * @property {Partial<Record<string, Rule>>} rules
 * @property {Record<string, string>} names What mangled names stand for.
 *
 * @typedef {object} Cause
 * @property {Diagnostic} example
 * @property {number} errors
 * @property {number} warnings
 * @property {number} notes
 * @property {number} functions
 * @property {string[]} targets
 * @property {[file: number, findings: number, firstPlace: string][]} files
 *
 * @typedef {Record<"summary" | "explanation" | "source" | "targets" | "example" | "example_target",
 *   string>} Rule
 */

/**
 * As in docs/schema/report.json, with the text that the command line adds.
 *
 * @typedef {object} Place
 * @property {string} [file]
 * @property {string} [binary]
 * @property {number} [line]
 * @property {number} [column]
 * @property {number} [index]
 * @property {number} [offset]
 * @property {number} [size]
 * @property {{text: string, start: number, end: number}} [excerpt]
 * @property {(Place & {macro?: string})[]} [expansions]
 * @property {Frame[]} [source]
 * @property {"compiler" | "inline-asm"} [author]
 *
 * @typedef {object} Frame
 * @property {string} file
 * @property {number} line
 * @property {string} [function]
 * @property {true} [library]
 * @property {string} [text]
 * @property {{first: number, text: string[]}} [lines]
 *
 * @typedef {object} Finding
 * @property {string} rule
 * @property {"error" | "warning" | "note"} severity
 * @property {string} message
 * @property {string} [label]
 * @property {string} [function]
 * @property {string} [target]
 * @property {string} [member]
 * @property {number} [bundle]
 * @property {string} [cause]
 * @property {string} [pattern]
 * @property {number} [margin] In cycles; 0 where time plays no part.
 * @property {string} [llvm_fault]
 * @property {string[]} [notes]
 * @property {(Place & {message?: string})[]} related
 * @property {(Place & {text: string, gap?: number, mark?: number})[]} listing It has a `file` only
 *   for text that is not in the finding's. `mark` is 0 on the finding's own instruction, and k on
 *   that of `related[k - 1]`.
 * @property {Launch & {wave: number}} [confirmed]
 * @property {Launch & Race} [witness]
 * @property {{description: string, declined?: string, edits: Edit[]}} [fix]
 *
 * @typedef {Place & Finding} Diagnostic
 *
 * @typedef {object} Launch
 * @property {Record<string, number>} arguments
 * @property {number[]} workgroup
 * @property {boolean} workgroup_assumed
 *
 * @typedef {object} Race
 * @property {number} byte
 * @property {number[]} waves
 * @property {number[]} lanes
 * @property {number[]} trips
 * @property {string[]} kinds
 * @property {Moment[][]} timelines
 *
 * @typedef {"access" | "finish" | "barrier" | "signal" | "barrier-wait"} MomentKind
 * @typedef {Place & {event: MomentKind, barrier?: number}} Moment
 *
 * @typedef {Place & {text: string, action?: string, end_line?: number, end_column?: number,
 *   old_line?: string}} Edit
 */
