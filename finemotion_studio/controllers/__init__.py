"""The Studio's verbs. Each runs its slow work in the background, against the document."""
