"""What the participant reads. A language without a table of its own gets English."""

_ENGLISH = {
    "before-rest-open": "First, a short rest. Keep your eyes open, on the cross, and stay still. Press A to begin.",
    "before-rest-closed": "Now press A and close your eyes. Open them when you hear the tone.",
    "preview": "You will see each object that you are to imagine. Look at it closely. Press A to begin.",
    "trials": "A word will appear and vanish. When asked, press A, and picture that object until the tone.",
    "eyes-open": "While it is dark, keep your eyes open and still. Press A to go on.",
    "eyes-closed": "While it is dark, keep your eyes closed and still. Press A to go on.",
    "begin": "From here on, every trial counts. Press A to begin.",
    "rest-closed": "Eyes closed until the tone.",
    "ready": "Press A, and imagine an object.",
    "ready-cued": "Press A, and imagine it.",
    "rating": "How vivid was it, from 1 (no image) to 5 (like seeing)?",
    "break": "Take a break. Press A when you are ready.",
    "fitting": "One moment: fitting the decoder.",
    "cloud": "Say what you imagined, or press A to imagine it again.",
    "listening": "Listening…",
    "solid": "That is it. Press A to imagine something new.",
    "dissolve": "Not that. Press A, and imagine it again.",
    "given": "This is the object that you named; it was not decoded. Press A to imagine something new.",
    "unknown": "That word is not in the catalogue. Press A to imagine something new.",
    "paused": "Paused.",
    "waiting": "Waiting for the EEG signal.",
    "finished": "Finished. Thank you.",
    "again": "Please say it again.",
    "rejected": "That recording could not be used, so we will try again.",
}
_ITALIAN = {
    "before-rest-open": "Prima, un breve riposo. Tieni gli occhi aperti sulla croce e non muoverti. Premi A.",
    "before-rest-closed": "Ora premi A e chiudi gli occhi. Riaprili quando senti il suono.",
    "preview": "Vedrai ogni oggetto che dovrai immaginare. Guardalo bene. Premi A per iniziare.",
    "trials": "Una parola apparirà e sparirà. Al segnale premi A e immagina quell'oggetto fino al suono.",
    "eyes-open": "Durante il buio tieni gli occhi aperti e fermi. Premi A per continuare.",
    "eyes-closed": "Durante il buio tieni gli occhi chiusi e fermi. Premi A per continuare.",
    "begin": "Da qui in poi ogni prova conta. Premi A per iniziare.",
    "rest-closed": "Occhi chiusi fino al suono.",
    "ready": "Premi A e immagina un oggetto.",
    "ready-cued": "Premi A e immaginalo.",
    "rating": "Quanto era vivida l'immagine, da 1 (nessuna) a 5 (come vederla)?",
    "break": "Fai una pausa. Premi A quando vuoi riprendere.",
    "fitting": "Un momento: il decodificatore si sta adattando.",
    "cloud": "Di' che cosa hai immaginato, oppure premi A per immaginarlo ancora.",
    "listening": "In ascolto…",
    "solid": "È proprio questo. Premi A per immaginare qualcos'altro.",
    "dissolve": "Non è questo. Premi A e immaginalo di nuovo.",
    "given": "Questo è l'oggetto che hai nominato; non è stato decodificato. Premi A per continuare.",
    "unknown": "Questa parola non è nel catalogo. Premi A per immaginare qualcos'altro.",
    "paused": "In pausa.",
    "waiting": "In attesa del segnale EEG.",
    "finished": "Finito. Grazie.",
    "again": "Per favore, ripeti.",
    "rejected": "Questa registrazione non è utilizzabile: riproveremo.",
}


def prompt(key: str, language: str) -> str:
    """Return the sentence for `key`. Phases that must show no text have none."""
    return (_ITALIAN if language == "it" else _ENGLISH).get(key, "")
