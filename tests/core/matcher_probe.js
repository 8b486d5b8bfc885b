// Answers as the page's matcher does, with the numbers that a snapshot gives the elements.

window.matcherProbe = {
  snapshot,
  match(queries) {
    lookAfresh();
    return queries.map((query) => {
      const {element} = locate(query);
      return {all: find(query).map(numberOf), one: element ? numberOf(element) : null};
    });
  },
};
