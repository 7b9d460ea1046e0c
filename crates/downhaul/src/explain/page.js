"use strict";

/**
 * The IR instructions that an attribute lists.
 * @param {Element | null} element
 * @param {"data-from" | "data-folded"} attribute
 * @returns {string[]}
 */
function origins(element, attribute) {
  const list = element && element.getAttribute(attribute);
  return list ? list.split(" ") : [];
}

/**
 * Lights what shares an origin with `chosen`. What it took in, and what took it in, is paler.
 * @param {Element | null} chosen
 * @returns {void}
 */
function choose(chosen) {
  const own = new Set(origins(chosen, "data-from"));
  const folded = new Set(origins(chosen, "data-folded"));
  for (const element of document.querySelectorAll("[data-from]")) {
    const from = origins(element, "data-from");
    const isLit = from.some((origin) => own.has(origin));
    const isFolded =
      from.some((origin) => folded.has(origin)) ||
      origins(element, "data-folded").some((origin) => own.has(origin));
    element.classList.toggle("lit", isLit);
    element.classList.toggle("folded", isFolded && !isLit);
    element.classList.toggle("chosen", element === chosen);
  }
  for (const pane of document.querySelectorAll("section > div")) {
    reveal(pane, pane.contains(chosen) ? chosen : pane.querySelector(".lit") || pane.querySelector(".folded"));
  }
}

/**
 * Scrolls only `pane`, and only if `element` is out of sight.
 * @param {Element} pane
 * @param {Element | null} element
 * @returns {void}
 */
function reveal(pane, element) {
  if (!element) return;
  const [outer, inner] = [pane.getBoundingClientRect(), element.getBoundingClientRect()];
  if (inner.top < outer.top || inner.bottom > outer.bottom) {
    pane.scrollTop += inner.top - outer.top - outer.height / 3;
  }
  if (inner.right < outer.left || inner.left > outer.right) {
    pane.scrollLeft += inner.left - outer.left - outer.width / 3;
  }
}

document.addEventListener("click", ({ target }) => {
  if (!(target instanceof Element)) return;
  const chosen = document.querySelector(".chosen");
  const clicked = target.closest("[data-from]");
  if (target.matches("button")) {
    target.setAttribute("aria-expanded", String(target.getAttribute("aria-expanded") === "false"));
    choose(chosen);
  } else if (clicked) {
    choose(clicked === chosen ? null : clicked);
  }
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") choose(null);
  if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
  event.preventDefault();
  const chosen = document.querySelector(".chosen");
  const pane = (chosen && chosen.closest("section")) || document;
  const all = [...pane.querySelectorAll("[data-from]")];
  const step = event.key === "ArrowDown" ? 1 : -1;
  choose(all[chosen ? all.indexOf(chosen) + step : 0] || chosen);
});
