"""The steps that `Reader` composes. Each is handed loaded networks."""
