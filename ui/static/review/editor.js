// Editing a claim, or adding a bug that the critics missed. One form is open at a time, under its lines.

import { ClaimForm } from "./form.js";
import { listenForSelection } from "./selection.js";
import { isSame } from "./wording.js";

const BLANK = { title: "", explanation: "", severity: "medium", category: "logic" };

export class Editor {
  #review;
  #session;
  #board;
  #form;
  #place;
  #isDirty;

  constructor(review, session, board, signal) {
    this.#review = review;
    this.#session = session;
    this.#board = board;
    listenForSelection(board, (location) => (this.#form ? this.#moveTo(location) : this.add(location)), signal);
    board.addEventListener("arranged", () => this.#form && this.#put(this.#place));
    addEventListener("beforeunload", (event) => this.#form && this.#isDirty() && event.preventDefault(), { signal });
  }

  /** If a form is open, brings the person back to it and returns true. */
  resume() {
    this.#form?.focus();
    return Boolean(this.#form);
  }

  edit(claim) {
    this.#open("Edit this claim", "Save", claim.wording, (wording) => {
      this.#session.work.edit(claim, wording);
      return claim;
    });
  }

  add(location = this.#session.current?.wording.location ?? firstLine(this.#review.files)) {
    if (location) this.#open("Add a bug", "Add bug", { ...BLANK, location }, (wording) => this.#session.work.add(wording));
  }

  #open(heading, action, wording, record) {
    if (this.resume()) return;
    const save = () => {
      const written = this.#form.wording;
      this.#close();
      this.#session.focus(record(written), true);
    };
    this.#form = new ClaimForm(this.#review, { heading, action, wording, save, cancel: () => this.#close() });
    this.#form.element.oninput = () => this.#check();
    this.#isDirty = () => !isSame(this.#form.wording, wording);
    this.#moveTo(wording.location);
  }

  #moveTo(location) {
    this.#form.fill(location);
    this.#put(location);
    this.#form.focus();
  }

  #put(location) {
    const file = this.#board.files[location.file];
    this.#place = location;
    file.element.open = true;
    file.place(this.#form.element, location);
    this.#check();
  }

  #check() {
    const { location } = this.#form.wording;
    const shown = this.#board.files[location.file].rows(location).length;
    const whole = shown > 0 && shown === location.end_line - location.start_line + 1;
    this.#form.objectToLines(whole ? "" : "Choose lines that are all on the page, the first one first.");
    this.#board.mark("selected", [location]);
  }

  #close() {
    this.#form.element.remove();
    this.#form = null;
    this.#board.mark("selected", []);
  }
}

function firstLine(files) {
  for (const [file, { hunks }] of files.entries()) {
    const [, old, now] = hunks.flatMap(({ rows }) => rows).find(([kind]) => kind !== " ") ?? [];
    if (old || now) return { file, side: now ? "new" : "old", start_line: now ?? old, end_line: now ?? old };
  }
  return null;
}
