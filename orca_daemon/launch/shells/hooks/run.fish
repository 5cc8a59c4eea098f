# fish's side of terminal.run. launch/shells/run.py describes the exchange.

# The key's handler. sh does the reading, because fish's own `read` would start a second line editor.
function __orca_take
    set -l draft (commandline | string match -qr .; and echo draft)
    set -l ask 'printf "\033]133;?;take;%s\007" "$1" >/dev/tty; IFS= read -r line; printf %s "$line"'
    set -l fields (/bin/sh -c $ask sh "$draft" </dev/tty | string match -r '\{(\w+),([^,]*),([^}]*)\}')
    set -q fields[4]; or return
    __orca_tidy
    set -g __orca_tag ";aid=$fields[2]"
    # A global hides a universal variable, so only an earlier global needs saving.
    for name in (string split -n ' ' -- $fields[3])
        contains $name PAGER GIT_PAGER; or set -q $name; or continue
        set -qg $name; and set -g __orca_had_$name $$name
        set -ga __orca_lent $name
        if set -qg $name
            set -g $name cat
        else
            set -gx $name cat
        end
    end
    set -l text (string unescape --style=url -- $fields[4] | string collect)
    if test (string length -- "$text") -gt 16384
        set -g __orca_text $text
        commandline -r ' eval $__orca_text'
    else
        commandline -r -- $text
        commandline --is-valid 2>/dev/null
        or commandline -r -- "eval "(string escape -- $text) # which reports the error, and waits for no more
    end
    __orca_enclose
    commandline -f execute
end

# Handlers run in the order of their definition. A run's marks leave out what the user's own print, so its
# start is defined last, and any handler that comes before its end is defined again.
function __orca_enclose
    function __orca_begin --on-event fish_preexec
        functions -e __orca_begin
        printf '\e]133;C%s\a' $__orca_tag >/dev/tty
    end
    for name in (functions --handlers-type generic | string replace -rf '^fish_postexec ' '')
        test $name = __orca_end; and break
        functions $name | source
    end
end

function __orca_end --on-event fish_postexec
    set -l code $status
    set -q __orca_tag; or return
    printf '\e]133;D;%s%s\a' $code $__orca_tag >/dev/tty
    set -q __orca_text; and builtin history delete --exact --case-sensitive -- ' eval $__orca_text' 'eval $__orca_text'
    __orca_tidy
end

# Undoes all that was done for a run. A variable that the command has set keeps its new value.
function __orca_tidy
    for name in $__orca_lent
        set -l had __orca_had_$name
        if test "$$name" != cat
        else if set -q $had
            set -g $name $$had
        else
            set -eg $name
        end
        set -e $had
    end
    set -e __orca_lent __orca_tag __orca_text
end
