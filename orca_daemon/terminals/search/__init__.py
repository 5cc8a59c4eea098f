"""`terminal.search`: finding lines in what terminals have kept. A wait looks at new output instead."""
