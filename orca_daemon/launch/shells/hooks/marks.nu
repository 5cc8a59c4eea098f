# nu prints prompt marks by itself, unless its configuration says not to.
$env.config.shell_integration.osc133 = true
# Its own folder report is not escaped, so a name with %41 in it would be read as another.
$env.config.shell_integration.osc7 = false

# terminal.run types `source $__orca_run # NAME`. nu's line editor reads a sourced file too, and would wait for
# more if a quote in it were left open. So that file exists only once the editor has let go of the line.
const __orca_run = @FOLDER@ | path join "run-now.nu"

# Each hook puts the other back, should a command have replaced its list.
def --env __orca_install [] {
    let hooks = $env.config.hooks
    $env.config.hooks.pre_execution = $hooks.pre_execution | where {|hook| $hook != "__orca_stage" } | prepend "__orca_stage"
    $env.config.hooks.pre_prompt = $hooks.pre_prompt | where {|hook| $hook != "__orca_unstage" } | prepend "__orca_unstage"
}

def --env __orca_stage [] {
    for typed in (commandline | parse ' source $__orca_run # {name}') {
        open --raw (@FOLDER@ | path join $"($typed.name).nu") | save --force $__orca_run
    }
    __orca_install
}

def --env __orca_unstage [] {
    if ($__orca_run | path exists) { rm --force --permanent $__orca_run }
    let path = if $nu.os-info.name == windows { "/" + ($env.PWD | str replace --all '\' /) } else { $env.PWD }
    print --no-newline $"\e]7;file://($path | url encode)\a"
    __orca_install
}

__orca_install
