// A plain script in the head, so that the chosen theme is set before the first paint.

const root = document.documentElement;
const systemTheme = () => (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");

root.dataset.theme = localStorage.getItem("theme") ?? "";

addEventListener("DOMContentLoaded", () => {
  document.getElementById("theme").addEventListener("click", () => {
    const wanted = (root.dataset.theme || systemTheme()) === "dark" ? "light" : "dark";
    // Switching back to the system's theme means following the system again.
    root.dataset.theme = wanted === systemTheme() ? "" : wanted;
    localStorage.setItem("theme", root.dataset.theme);
  });
});
