"""The set-point adviser: the smallest change of the settings that meets an aim."""
