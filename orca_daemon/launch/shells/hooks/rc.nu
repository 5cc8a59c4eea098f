if $nu.is-interactive and ($env.ORCA_TERMINAL? != null or (try { ^stty speed | complete | get stdout | str trim }) == "@SPEED@") {
@HOOK@
}
