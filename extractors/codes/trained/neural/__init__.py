"""The backbones with label attention: LAAT and a transformer."""
