# Prints wavelint(1). Follows help.awk.

function roff(prose) {
    gsub(/\\/, "\\e", prose)
    gsub(/-/, "\\-", prose)
    while (sub(/`/, "\\fB", prose))
        sub(/`/, "\\fR", prose)
    return prose
}

function print_prose(prose,    words, count, i, line) {
    count = split(roff(prose), words, " ")
    for (i = 1; i <= count; i++) {
        line = line (line == "" ? "" : " ") words[i]
        if (i == count || length(line words[i + 1]) > 72) {
            print (line ~ /^[.']/ ? "\\&" : "") line
            line = ""
        }
    }
}

function print_entry(term, placeholder, prose) {
    print ".TP"
    print "\\fB" roff(term) "\\fR" (placeholder ? " \\fI" roff(placeholder) "\\fR" : "")
    print_prose(prose)
}

function print_option(at) {
    print_entry(short[at] (short[at] && long[at] ? ", " : "") long[at], value[at], text[at])
}

function print_command(name,    n, at) {
    print ".SS " name
    print "\\fB" roff(usage[name]) "\\fR"
    for (n = 1; n <= item_count[name]; n++) {
        at = name SUBSEP n
        if (kind[at] == "option") {
            print_option(at)
        } else if (kind[at] != "break") {
            print ".PP"
            print_prose(text[at])
        }
    }
}

END {
    "date -u -d \"@${SOURCE_DATE_EPOCH:-$(date +%s)}\" +%F" | getline date
    print ".TH WAVELINT 1 " date " \"wavelint " version "\" \"User Commands\""
    print ".nh\n.ad l"
    print ".SH NAME\nwavelint \\- static verifier for AMDGPU machine code"
    print ".SH SYNOPSIS\n\\fB" roff(usage["wavelint"]) "\\fR"
    print ".SH DESCRIPTION"
    print_prose(text["wavelint", 1])
    for (i = 1; i <= command_count; i++)
        print_entry(commands[i], "", summary[commands[i]])
    print ".SH OPTIONS"
    count = options_of("wavelint", options)
    for (i = 1; i <= count; i++)
        print_option(options[i])
    print ".SH COMMANDS"
    for (i = 1; i <= command_count; i++)
        print_command(commands[i])
    print ".SH FILES"
    print_entry(".wavelint.json", "", "A project's targets, severities and exclusions. The one " \
                "nearest above each input applies.")
    print ".SH EXAMPLES"
    print_entry("wavelint check --target gfx942 kernel.s", "", "Check assembly.")
    print_entry("wavelint check kernel.hsaco libmine.so", "", "Check machine code.")
    print_entry("systemctl --user enable --now wavelint.socket", "",
                "Start a daemon on demand, at unix:$XDG_RUNTIME_DIR/wavelint.sock.")
    print ".SH SEE ALSO"
    print_prose("The manual, which starts at `share/doc/wavelint/README.md` under the prefix.")
}
