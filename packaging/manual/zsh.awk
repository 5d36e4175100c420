# Prints the completions for zsh. Follows help.awk.

function action(placeholder,    how) {
    how = completion(placeholder)
    if (how == "words")
        return "(" words_of(placeholder) ")"
    if (how == "listing")
        return "{compadd -- $(" listing(placeholder) ")}"
    if (how == "files")
        return "_files"
    return how == "folders" ? "_files -/" : " "
}

function print_spelling(at, spelling, joiner,    argument, label) {
    if (!spelling)
        return
    label = value[at]
    gsub(/:/, " ", label)
    argument = value[at] ? ":" label ":" action(value[at]) : ""
    print "        '*" spelling (argument ? joiner : "") "[" hint(text[at]) "]" argument "' \\"
}

function print_command(name,    options, count, i) {
    print name ")"
    print "    _arguments -S \\"
    count = options_of(name, options)
    for (i = 1; i <= count; i++) {
        print_spelling(options[i], short[options[i]], "+")
        print_spelling(options[i], long[options[i]], "=")
    }
    print "        '*:argument:" action(operand(name)) "' ;;"
}

END {
    print "#compdef wavelint"
    print "# Completions for wavelint " version ", generated from its help."
    print "if ((CURRENT == 2)); then"
    print "    local -a choices=("
    for (i = 1; i <= command_count; i++)
        print "        '" commands[i] ":" hint(summary[commands[i]]) "'"
    count = options_of("wavelint", options)
    for (i = 1; i <= count; i++)
        print "        '" long[options[i]] ":" hint(text[options[i]]) "'"
    print "    )"
    print "    _describe command choices"
    print "    return"
    print "fi"
    print "shift words"
    print "((CURRENT--))"
    print "case $words[1] in"
    for (i = 1; i <= command_count; i++)
        print_command(commands[i])
    print "esac"
}
