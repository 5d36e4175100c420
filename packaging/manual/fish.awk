# Prints the completions for fish. Follows help.awk.

function action(placeholder,    how) {
    how = completion(placeholder)
    if (how == "words")
        return " -a '" words_of(placeholder) "'"
    if (how == "listing")
        return " -a '(" listing(placeholder) ")'"
    if (how == "files")
        return " -F"
    return how == "folders" ? " -a '(__fish_complete_directories)'" : ""
}

function print_options(name, start,    options, count, i, at) {
    count = options_of(name, options)
    for (i = 1; i <= count; i++) {
        at = options[i]
        print start (short[at] ? " -s " substr(short[at], 2) : "") \
              (long[at] ? " -l " substr(long[at], 3) : "") \
              (value[at] ? (completion(value[at]) == "files" ? " -r" : " -x") action(value[at]) : "") \
              " -d '" hint(text[at]) "'"
    }
}

END {
    print "# Completions for wavelint " version ", generated from its help."
    print "complete -c wavelint -f"
    first = "complete -c wavelint -n __fish_use_subcommand"
    print_options("wavelint", first)
    for (i = 1; i <= command_count; i++) {
        name = commands[i]
        within = "complete -c wavelint -n '__fish_seen_subcommand_from " name "'"
        print first " -a " name " -d '" hint(summary[name]) "'"
        print_options(name, within)
        if (action(operand(name)))
            print within action(operand(name))
    }
}
