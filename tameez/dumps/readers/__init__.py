"""From bytes to posts. `tameez.dumps.reading.Dump` is the way in; `recognise` picks the reader."""
