"""The terminal itself: from bytes to rows, history, transcript and modes."""
