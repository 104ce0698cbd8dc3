"""What the participant reads. No button is named, since only the client knows which it has."""

_ENGLISH = {
    "before-rest-open": "First, a short rest. Keep your eyes open, on the cross, and stay still.",
    "before-rest-closed": "Next, close your eyes. Open them when you hear the tone.",
    "preview": "You will see each object that you are to imagine. Look at it closely.",
    "trials": "A word will appear and vanish. When asked, press the button, and picture that object until the tone.",
    "eyes-open": "While it is dark, keep your eyes open and still.",
    "eyes-closed": "While it is dark, keep your eyes closed and still.",
    "begin": "From here on, every trial counts.",
    "rest-closed": "Eyes closed until the tone.",
    "ready": "When you are ready, imagine an object.",
    "ready-cued": "When you are ready, imagine it.",
    "rating": "How vivid was it, from 1 (no image) to 5 (like seeing)?",
    "break": "Take a break.",
    "fitting": "One moment: fitting the decoder.",
    "cloud": "Say what you imagined, or imagine it again.",
    "listening": "Listening…",
    "solid": "That is it.",
    "dissolve": "Not that. Imagine it again.",
    "given": "This is the object that you named; it was not decoded.",
    "unknown": "That word is not in the catalogue.",
    "paused": "Paused.",
    "waiting": "Waiting for the EEG signal.",
    "finished": "Finished. Thank you.",
    "again": "Please say it again.",
    "rejected": "That recording could not be used, so we will try again.",
}
_ITALIAN = {
    "before-rest-open": "Prima, un breve riposo. Tieni gli occhi aperti sulla croce e non muoverti.",
    "before-rest-closed": "Ora chiudi gli occhi. Riaprili quando senti il suono.",
    "preview": "Vedrai ogni oggetto che dovrai immaginare. Guardalo bene.",
    "trials": "Una parola apparirà e sparirà. Al segnale premi il tasto e immagina quell'oggetto fino al suono.",
    "eyes-open": "Durante il buio tieni gli occhi aperti e fermi.",
    "eyes-closed": "Durante il buio tieni gli occhi chiusi e fermi.",
    "begin": "Da qui in poi ogni prova conta.",
    "rest-closed": "Occhi chiusi fino al suono.",
    "ready": "Quando vuoi, immagina un oggetto.",
    "ready-cued": "Quando vuoi, immaginalo.",
    "rating": "Quanto era vivida l'immagine, da 1 (nessuna) a 5 (come vederla)?",
    "break": "Fai una pausa.",
    "fitting": "Un momento: il decodificatore si sta adattando.",
    "cloud": "Di' che cosa hai immaginato, oppure immaginalo ancora.",
    "listening": "In ascolto…",
    "solid": "È proprio questo.",
    "dissolve": "Non è questo. Immaginalo di nuovo.",
    "given": "Questo è l'oggetto che hai nominato; non è stato decodificato.",
    "unknown": "Questa parola non è nel catalogo.",
    "paused": "In pausa.",
    "waiting": "In attesa del segnale EEG.",
    "finished": "Finito. Grazie.",
    "again": "Per favore, ripeti.",
    "rejected": "Questa registrazione non è utilizzabile: riproveremo.",
}


def prompt(key: str, language: str) -> str:
    """Return the sentence for `key`. Phases that must show no text have none."""
    return (_ITALIAN if language == "it" else _ENGLISH).get(key, "")
