# Prompt marks for fish, loaded after the user's configuration. fish 4 prints the usual ones by itself.

function __orca_greet --on-event fish_prompt
    __orca_tidy
    printf '\e]133;?;prompt;fish;key;%s;%s\a' $fish_pid $hostname >/dev/tty
    for mode in default insert visual replace replace_one $fish_bind_mode
        if string match -q '3.*' $version
            bind -M $mode \e\[24\;8~ __orca_take
        else
            bind -M $mode ctrl-alt-shift-f12 __orca_take
        end
    end
end

#include run.fish

status test-feature mark-prompt
if test $status = 1; or string match -q '3.*' $version
    function __orca_preexec --on-event fish_preexec
        set -l text
        if not set -q __orca_tag; and string match -qr '^[^ ]' -- $argv[1]
            set -l url (string escape --style=url -- $argv[1])
            set text ";cmdline_url=$url"
            # Not within an escape.
            test (string length -- $url) -le 1800
            or set text ";cmdline_url="(string sub -l 1800 -- $url | string replace -r '%.?$' '')";cut=1"
        end
        printf '\e]133;C%s\a' "$text"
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
