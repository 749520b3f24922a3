import { carefulButton, html, labelled, onEnter, row } from "../static/elements.js";
import { widget } from "../static/frame.js";

export default widget("Question", (python) => {
  const [card, controls] = [html("div.card", { "aria-live": "polite" }), row()];
  const reply = (text) => python.ask("reply", { text });

  function controlsFor({ letters, answered, has_another }) {
    const another = carefulButton("Try another", () => python.ask("another"));
    if (answered) return has_another ? [another] : [];
    if (letters.length) {
      const choices = letters.map((letter) => carefulButton(letter, () => reply(letter)));
      return [html("span.note", {}, "Your answer"), ...choices];
    }
    const submit = () => reply(input.value);
    const input = html("input.reply", { autocomplete: "off", onkeydown: onEnter(submit) });
    return [labelled("Your answer", input), carefulButton("Check", submit, "primary")];
  }

  python.watch("_card", (state) => {
    const hadFocus = controls.contains(document.activeElement);
    card.innerHTML = state.html; // From a template that escapes all that it is given.
    controls.replaceChildren(...controlsFor(state));
    // Not on a button, which a second press of Enter would use before the verdict has been read.
    if (hadFocus) (controls.querySelector("input") ?? card).focus();
  });
  card.tabIndex = -1;
  card.ariaLabel = "The question";
  return [card, controls];
});
