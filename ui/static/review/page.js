// Puts the parts of the review page together.

import { Board } from "./board.js";
import { unlocatedCard } from "./claim.js";
import { el, openDialog } from "./dom.js";
import { Editor } from "./editor.js";
import { finish } from "./finish.js";
import { keyMap, listenForKeys, showKeys } from "./keys.js";
import { Session } from "./session.js";
import { sidebar } from "./sidebar.js";
import { toolbar } from "./toolbar.js";

export function drawPage(page, review, work, { read, redraw, outbox, loggedIn, signal }) {
  const address = (path, query) => `${path}?${new URLSearchParams({ ...query, ...(loggedIn ? {} : { as: review.name }) })}`;
  const addressOf = (id) => (id ? address("/", { review: id }) : address("/reviews"));
  const labelling = !review.adjudicating && {
    edit: (claim) => editor.edit(claim),
    add: () => editor.add(),
    finish: () => editor.resume() || finish(page, session, { fetchSummary: () => read("summary"), redraw, addressOf }),
  };
  const commands = {
    ...labelling,
    comment: (claim) => board.cards.get(claim).comment(),
    toggleLayout: () => board.setSplit(!board.split),
    guidelines: () => openDialog(page, "Guidelines", el("p.guidelines", review.guidelines)),
    help: () => showKeys(page, keys),
  };
  const session = new Session(work);
  const board = new Board(review.files, session, { fetchContext: (file) => read(`context/${file}`), edit: commands.edit, signal });
  const editor = labelling && new Editor(review, session, board, signal);
  const keys = keyMap(session, commands);
  const unlocated = review.unlocated.map((claim) => ({ claim, element: unlocatedCard(claim) }));

  board.element.append(...unlocated.map(({ element }) => element));
  board.element.classList.toggle("selectable", !review.adjudicating);
  page.replaceChildren(
    toolbar(review, session, board, { commands, outbox, queueAddress: address("/disagreements"), signal }),
    sidebar(review, session, board, unlocated, { add: commands.add, loggedIn }),
    board.element,
  );
  listenForKeys(page, keys, signal);
  session.start();
}
