# nu prints prompt marks by itself, unless its configuration says not to.
$env.config.shell_integration.osc133 = true
$env.config.shell_integration.osc7 = true
