# Prompt marks for fish, loaded after the user's configuration. fish 4 prints the usual ones by itself.

# terminal.run types `__orca_run NAME [FILE]; eval ...; __orca_end`. Both hand $status on. Their marks leave out
# what the user's own hooks print before and after, and fish's sign for a missing final newline.
function __orca_run
    set -l code $status
    set -g __orca_tag ";aid=$argv[1]"
    set -q argv[2]; and read -gz __orca_text <$argv[2]
    printf '\e]133;C%s\a' $__orca_tag
    return $code
end

# Ctrl-C abandons the rest of the typed line, which the event makes up for.
function __orca_end --on-event fish_postexec
    set -l code $status
    if set -q __orca_tag
        printf '\e]133;D;%s%s\a' $code $__orca_tag
        set -e __orca_tag __orca_text
    end
    return $code
end

status test-feature mark-prompt
if test $status = 1; or string match -q '3.*' $version
    function __orca_preexec --on-event fish_preexec
        printf '\e]133;C\a'
    end

    function __orca_postexec --on-event fish_postexec
        printf '\e]133;D;%s\a' $status
    end

    # Wraps fish_prompt again whenever something has replaced it. A copy, such as the one that a virtual
    # environment calls from its own prompt, keeps the number of the function that it wrapped.
    function __orca_prompt --on-event fish_prompt
        printf '\e]7;file://%s%s\a\e]133;A\a' $hostname (string escape --style=url -- $PWD)
        functions fish_prompt | string match -q '*__orca_input*'; and return
        set -g __orca_wrapped (math 0$__orca_wrapped + 1)
        functions --copy fish_prompt __orca_prompt_$__orca_wrapped
        eval "function fish_prompt; __orca_prompt_$__orca_wrapped | __orca_input; end"
    end

    function __orca_input
        read -lz prompt
        printf '%s\e]133;B\a' (string replace -ra '\e\]133;B\a' '' -- "$prompt" | string collect)
    end
end
