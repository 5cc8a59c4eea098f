# nu prints prompt marks by itself, unless its configuration says not to. This adds the greeting, the folder,
# a command's text, and nu's side of terminal.run, whose exchange launch/shells/run.py describes.
#
# The hooks are strings and not commands, because nu refuses a file that defines a command twice. Their state
# is in a record, which nu does not pass on to programs.
$env.config.shell_integration.osc133 = true
# Its own folder report is not escaped, so a name with %41 in it would be read as another.
$env.config.shell_integration.osc7 = false

$env.__orca = {
    run: null
    host: (sys host | get hostname)
    # Only a version that can accept a line for us takes a command.
    route: (if (scope commands | where name == "commandline edit" | to nuon) =~ accept { "key" } else { "none" })
    # Each hook puts the other back, should a command have replaced its list.
    hooked: {|hooks, name|
        let ours = $"do --env $env.__orca.($name)"
        $hooks | default [] | where {|hook| $hook != $ours } | prepend $ours
    }
    before: {||
        let run = $env.__orca.run
        if $run != null and not $run.began {
            $env.__orca.run.began = true
            $env.config.hooks.pre_prompt = $run.hooks
            $env.LAST_EXIT_CODE = $run.status
            load-env ($run.had | columns | reduce --fold {} {|name, all| $all | insert $name cat })
            print --no-newline $"\e]133;C;aid=($run.name)\a"
        } else if (commandline) =~ '^[^ ]' {
            let url = commandline | url encode --all
            let cut = if ($url | str length) > 1800 { ";cut=1" } else { "" }
            let url = $url | str substring 0..<1800 | str replace --regex '%.?$' ''
            print --no-newline $"\e]133;C;cmdline_url=($url)($cut)\a"
        }
        $env.config.hooks.pre_prompt = do $env.__orca.hooked $env.config.hooks.pre_prompt prompt
    }
    prompt: {||
        let run = $env.__orca.run
        if $run != null {
            # A variable that the command has set keeps its new value.
            let lent = $run.had | transpose name value | where {|it| ($env | get ([{value: $it.name, optional: true}] | into cell-path)) == cat }
            load-env ($lent | where value != null | reduce --fold {} {|it, all| $all | insert $it.name $it.value })
            hide-env --ignore-errors ...($lent | where value == null | get name)
            $env.__orca.run = null
        }
        let path = if $nu.os-info.name == windows { "/" + ($env.PWD | str replace --all '\' /) } else { $env.PWD }
        print --no-newline $"\e]133;?;prompt;nu;($env.__orca.route);($nu.pid);($env.__orca.host)\a\e]7;file://($path | url encode)\a"
        $env.config.hooks.pre_execution = do $env.__orca.hooked $env.config.hooks.pre_execution before
        $env.config.keybindings = $env.config.keybindings | where {|key| $key.name? != orca_run } | append {
            name: orca_run
            modifier: control_alt_shift
            keycode: f12
            mode: [emacs vi_insert vi_normal]
            event: {send: executehostcommand, cmd: "do --env $env.__orca.take; if $env.__orca.run != null { commandline edit --replace --accept $env.__orca.run.text }"}
        }
    }
    take: {||
        let status = $env.LAST_EXIT_CODE
        let draft = if (commandline) == "" { "" } else { "draft" }
        let sent = term query $"\e]133;?;take;($draft)\a" --terminator "}" | decode | split row "{" | last | split row ","
        if ($sent | length) != 3 { return }
        let had = $sent.1 | split row " " | where $it != "" | reduce --fold {} {|name, all|
            let value = $env | get ([{value: $name, optional: true}] | into cell-path)
            if $value != null or $name in [PAGER GIT_PAGER] { $all | insert $name $value } else { $all }
        }
        # To nu the key is a command too. The user's hooks are kept from the prompt that follows it.
        $env.__orca.run = {name: $sent.0, text: ($sent.2 | url decode), had: $had, status: $status, began: false, hooks: $env.config.hooks.pre_prompt}
        $env.config.hooks.pre_prompt = []
    }
}
$env.config.hooks.pre_prompt = do $env.__orca.hooked $env.config.hooks.pre_prompt prompt
