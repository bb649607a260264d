// Nothing to draw; this only wires up the theme button.
present(() => {});
