"""Expanding HumanML3D's captions into step lists with a chat model, as FineHumanML3D was made."""
