export const INK = "#1c2430";
export const MUTED = "#5b6675";
export const RULE = "#e2e6eb";
export const ACCENT = "#0b63b6";
export const YARDSTICK_GREY = "#78828f";
export const FONT = "Helvetica, Arial, sans-serif";

/** After Okabe and Ito's colours, which readers with colour blindness can tell apart. */
export const PALETTE = [ACCENT, "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6b3fa0"];

export const STYLE = `
* { box-sizing: border-box; }
body { margin: 0; color: ${INK}; background: #fff; font: 16px/1.5 system-ui, ${FONT}; overflow-wrap: anywhere; }
main { max-width: 1000px; margin: 0 auto; padding: 48px 24px; }
h1 { margin: 8px 0 14px; max-width: 26em; font: 600 32px/1.22 Georgia, "Times New Roman", serif; }
h2 { margin: 0 0 8px; font: 600 23px/1.3 Georgia, "Times New Roman", serif; }
h3 { margin: 0; font-size: 15px; }
h4 { margin: 0; color: ${MUTED}; font-size: 13px; font-weight: 600; }
p { margin: 0 0 12px; max-width: 48em; }
section { margin-top: 44px; padding-top: 22px; border-top: 1px solid ${RULE}; }
.kicker { color: ${ACCENT}; font-size: 13px; font-weight: 600; letter-spacing: .06em; text-transform: uppercase; }
.lead { font-size: 18px; }
.note { max-width: none; }
.note, footer { color: ${MUTED}; font-size: 13.5px; }
footer { margin-top: 44px; }
.protocol { margin: 20px 0 0; padding: 12px 16px; max-width: none; background: #f3f6f9; border-radius: 6px; font-size: 14.5px; }

.scroll { margin: 12px 0; overflow-x: auto; }
table { width: 100%; border-collapse: collapse; font-size: 14.5px; font-variant-numeric: tabular-nums; }
th, td { padding: 7px 10px; border-bottom: 1px solid ${RULE}; text-align: right; vertical-align: top; white-space: nowrap; }
thead th { border-bottom: 1.5px solid ${INK}; font-size: 13px; vertical-align: bottom; }
tr > :first-child { position: sticky; left: 0; padding-left: 0; background: #fff; text-align: left; }
tbody th { font-weight: 500; }
th small { width: 7em; margin-left: auto; font-weight: 400; white-space: normal; }
table small { display: block; color: ${MUTED}; font-size: 11.5px; }
dl { display: grid; grid-template-columns: 11em 1fr; gap: 6px 16px; margin: 12px 0 24px; font-size: 14.5px; }
dt { color: ${MUTED}; }
dd { margin: 0; }
summary { margin-top: 26px; color: ${ACCENT}; cursor: pointer; }

.figures { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 340px), 1fr)); gap: 0 44px; margin: 22px 0 -26px; }
figure { display: grid; grid-row: span 3; grid-template-rows: subgrid; margin: 0 0 26px; max-width: 480px; break-inside: avoid; }
figure svg { display: block; width: 100%; height: auto; }
figcaption p { margin: 2px 0 6px; }
.legend { display: flex; flex-wrap: wrap; align-content: start; gap: 0 14px; margin-top: 4px; font-size: 13px; }
.swatch { display: inline-block; width: 10px; height: 10px; margin-right: 6px; border-radius: 50%; print-color-adjust: exact; }

article { margin-top: 18px; padding: 16px; border: 1px solid ${RULE}; border-radius: 8px; break-inside: avoid; }
.baskets { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 230px), 1fr)); gap: 12px 24px; margin-top: 10px; }
.baskets ul, .baskets ol { margin: 4px 0 10px; padding-left: 22px; font-size: 13px; }
.more { color: ${MUTED}; list-style: none; }
.baskets li::marker { color: ${MUTED}; }
.hit { color: #00714f; background: #e9f6f0; }
.tag { padding: 0 5px; border-radius: 3px; background: #fdf0dc; color: #7c4a00; font-size: 11px; font-weight: 400; white-space: nowrap; }

@media (max-width: 600px) {
  main { padding: 24px 14px; }
  h1 { font-size: 25px; }
  .lead { font-size: 16px; }
  dl { grid-template-columns: 1fr; gap: 0; }
  dd { margin-bottom: 8px; }
}
@media print {
  main { padding: 0; }
  table { font-size: 11px; }
}
`;
