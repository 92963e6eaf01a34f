"""The deterministic finder of mentions: patterns of wording, guided by the terminology."""
