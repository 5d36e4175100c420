# Reads the help of every command, each after a line `@page NAME`, for the script that follows.
#
#   commands[1..command_count], summary[command]
#   usage[page]                     What follows `Usage: `
#   item_count[page], and for each [page, n]:
#     kind                          option, heading, text or break
#     text                          Its prose, on one line
#     short, long, value            Of an option, such as -j, --jobs and N; may be empty

function add(new_kind, new_text) {
    item = page SUBSEP (++item_count[page])
    kind[item] = new_kind
    text[item] = new_text
}

function trimmed(line) {
    sub(/^ +/, "", line)
    return line
}

function add_option(line,    gap, words, count, i) {
    gap = index(line "  ", "  ")
    add("option", trimmed(substr(line, gap)))
    count = split(substr(line, 1, gap - 1), words, /,? /)
    for (i = 1; i <= count; i++) {
        if (words[i] ~ /^--/)
            long[item] = words[i]
        else if (words[i] ~ /^-/)
            short[item] = words[i]
        else
            value[item] = words[i]
    }
}

# Fills `found` with the options of a page and returns their number. A page may borrow another's by
# saying "those of `wavelint check`, except --server and --jobs."
function options_of(name, found,    count, n, prose, lender, at) {
    for (n = 1; n <= item_count[name]; n++) {
        if (kind[name, n] == "option")
            found[++count] = name SUBSEP n
        else if (match(text[name, n], /those of `wavelint [a-z]+`[^.]*/))
            prose = substr(text[name, n], RSTART, RLENGTH) " "
    }
    lender = prose
    gsub(/^those of `wavelint |`.*/, "", lender)
    gsub(/,/, " ", prose)
    for (n = 1; n <= item_count[lender]; n++) {
        at = lender SUBSEP n
        if (kind[at] == "option" && long[at] != "--help" &&
            !(long[at] && index(prose, " " long[at] " ")))
            found[++count] = at
    }
    return count
}

# What completes a placeholder: files, folders, words (its own, between bars), a listing, or nothing.
function completion(placeholder) {
    if (placeholder ~ /\|/)
        return "words"
    if (placeholder ~ /^(FILE|PATH)/)
        return "files"
    if (placeholder == "DIR")
        return "folders"
    return listing(placeholder) ? "listing" : "nothing"
}

# A pipeline, the same in every shell, that prints the values of a placeholder.
function listing(placeholder) {
    if (placeholder == "ID")
        return "wavelint targets | cut -d\" \" -f1"
    if (placeholder == "RULE")
        return "wavelint rules | cut -d\" \" -f1"
    if (placeholder == "FAMILY")
        return "wavelint rules | cut -d/ -f1 | uniq"
    return ""
}

function words_of(placeholder) {
    gsub(/\|/, " ", placeholder)
    return placeholder
}

# The placeholder for a command's arguments: the last word of its usage, outside brackets.
function operand(name,    line, words, count) {
    line = usage[name]
    gsub(/\[[^]]*\](\.\.\.)?/, "", line)
    count = split(line, words, " ")
    return count > 2 ? words[count] : ""
}

# The first clause of an option's text, without the characters that shells quote differently.
function hint(prose) {
    sub(/(;| \().*/, "", prose)
    gsub(/[][`'"\\]/, "", prose)
    return prose
}

$1 == "@version" { version = $NF; next }
$1 == "@page" { page = $2; item = ""; listing_commands = 0; next }
/^Usage: / { usage[page] = substr($0, length("Usage: ") + 1); next }
/^Commands:/ { listing_commands = 1; next }
/^$/ { listing_commands = 0; add("break", ""); next }
listing_commands {
    commands[++command_count] = $1
    summary[$1] = trimmed(substr(trimmed($0), length($1) + 1))
    next
}
/^  -/ { add_option(trimmed($0)); next }
/^[A-Z].*:$/ && kind[item] == "break" { add("heading", $0); next }
kind[item] == (/^ / ? "option" : "text") { text[item] = trimmed(text[item] " " trimmed($0)); next }
{ add("text", trimmed($0)) }
