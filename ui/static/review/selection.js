// Choosing lines by their numbers: a click, a drag, or a click with Shift.

/** `chosen` is called with a location when the button is let go. */
export function listenForSelection(board, chosen, signal) {
  let anchor;
  let location;

  const fileOf = (row) => board.files.findIndex((file) => file.element.contains(row));
  const extend = (row) => {
    const number = Number(row?.dataset[anchor.side]);
    if (!number || fileOf(row) !== anchor.file) return;
    const [start_line, end_line] = [Math.min(anchor.number, number), Math.max(anchor.number, number)];
    location = { file: anchor.file, side: anchor.side, start_line, end_line };
    board.mark("selected", [location]);
  };
  const release = () => {
    if (location) chosen(location);
    location = null;
  };

  board.element.onmousedown = (event) => {
    // The numbers are drawn by the row itself, and the code by a child of it.
    const row = event.target;
    if (event.button !== 0 || !row.matches(".block .row")) return;
    event.preventDefault();
    const side = row.dataset.new ? "new" : "old";
    if (!event.shiftKey || anchor?.file !== fileOf(row)) anchor = { file: fileOf(row), side, number: Number(row.dataset[side]) };
    extend(row);
  };
  board.element.onmouseover = ({ target }) => location && extend(target.closest(".block .row"));
  addEventListener("mouseup", release, { signal });
}
