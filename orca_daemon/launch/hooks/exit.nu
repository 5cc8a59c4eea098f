# nu parses a whole line before it runs any of it, so only another nu can outlive a syntax error.
exec $nu.current-exe --login --commands @COMMAND@
