# Defines wavelint_check(TARGET). wavelint-config.cmake includes it after making wavelint::cli.
