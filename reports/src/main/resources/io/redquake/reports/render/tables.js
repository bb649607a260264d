// A page without charts needs only the switch between light and dark.
present(() => {});
