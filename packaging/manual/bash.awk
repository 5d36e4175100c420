# Prints the completions for bash. Follows help.awk.

function action(placeholder,    how) {
    how = completion(placeholder)
    if (how == "words")
        return "words='" words_of(placeholder) "'"
    if (how == "listing")
        return "words=$(" listing(placeholder) ")"
    if (how == "files")
        return "compopt -o default 2>/dev/null"
    return how == "folders" ? "compopt -o dirnames 2>/dev/null" : ":"
}

function print_command(name,    options, count, i, at, names, pattern) {
    print "    " name ")"
    print "        case $previous in"
    count = options_of(name, options)
    for (i = 1; i <= count; i++) {
        at = options[i]
        pattern = short[at] (short[at] && long[at] ? "|" : "") long[at]
        names = names " " words_of(pattern)
        if (value[at])
            print "        " pattern ") " action(value[at]) " ;;"
    }
    print "        *) if [[ $current == -* ]]; then words='" trimmed(names) "'; else " \
          action(operand(name)) "; fi ;;"
    print "        esac ;;"
}

END {
    print "# Completions for wavelint " version ", generated from its help."
    print "_wavelint() {"
    print "    local current=$2 previous=$3 command=${COMP_WORDS[1]} words=''"
    print "    # bash makes three words of --option=value."
    print "    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}"
    print "    ((COMP_CWORD == 1)) && command=''"
    print "    case $command in"
    count = options_of("wavelint", options)
    for (i = 1; i <= command_count; i++)
        first = first " " commands[i]
    for (i = 1; i <= count; i++)
        first = first " " long[options[i]]
    print "    '') words='" trimmed(first) "' ;;"
    for (i = 1; i <= command_count; i++)
        print_command(commands[i])
    print "    esac"
    print "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")"
    print "}"
    print "complete -F _wavelint wavelint"
}
