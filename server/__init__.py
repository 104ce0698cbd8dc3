"""The web pages and the websocket, behind tokens."""
