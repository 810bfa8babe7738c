// The search of a public export: it hides the facts that lack one of the typed words.

const field = document.querySelector("input");
const tally = document.querySelector("[role=status]");
const facts = [...document.querySelectorAll("li")];

function narrow() {
  const words = (field?.value ?? "").toLowerCase().split(/\s+/);
  for (const fact of facts) {
    fact.hidden = !words.every((word) => fact.textContent.toLowerCase().includes(word));
  }
  const shown = facts.filter((fact) => !fact.hidden).length;
  const none = facts.length ? "Nothing matches. Try fewer words." : "Nothing is published yet.";
  if (tally) tally.textContent = shown ? `${shown} of ${facts.length}, newest first` : none;
}

field?.addEventListener("input", narrow);
narrow();
