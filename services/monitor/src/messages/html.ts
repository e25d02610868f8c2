import { html } from "hono/html";
import type { Message, Section } from "./message.ts";

// Mail programs drop style sheets and most layout, so this is tables and inline styles. `html` escapes every value.

const COLOURS: Record<Section["tone"], string> = {
  critical: "#b3261e",
  warning: "#8a5a00",
  resolved: "#1b6e3c",
  info: "#24507a",
};
const INK = "color:#1d2329";
const MUTED = "color:#59636e";
const SANS = "font-family:-apple-system,'Segoe UI',Roboto,Helvetica,Arial,sans-serif";
const MONO = "font-family:ui-monospace,Menlo,Consolas,monospace";
const WRAP = "overflow-wrap:anywhere;word-break:break-word";

function step(text: string) {
  const style = `${MONO};font-size:13px;background:#eef0f3;padding:1px 4px;border-radius:3px`;
  const parts = text.split("`").map((part, index) => (index % 2 ? html`<code style="${style}">${part}</code>` : part));
  return html`<li style="margin:0 0 6px">${parts}</li>`;
}

function proof({ lines, more }: Section) {
  const cell = `padding:9px 0;border-top:1px solid #e3e6ea;font-size:14px;${WRAP}`;
  const rows = lines.map(
    ({ label, text }) =>
      html`<tr><td style="${cell}"><strong>${label}</strong><br><span style="${MUTED}">${text}</span></td></tr>`,
  );
  return html`<table role="presentation" width="100%" cellpadding="0" cellspacing="0"
    style="margin:16px 0 0;border-bottom:1px solid #e3e6ea">
    ${rows}${more && html`<tr><td style="${cell};${MUTED}">${more}</td></tr>`}
  </table>`;
}

function card(section: Section, stepsHeading: string) {
  const { kind, tone, status, title, text, lines, steps } = section;
  return html`<tr><td style="background:#ffffff;border-left:4px solid ${COLOURS[tone]};padding:20px 22px;${WRAP}">
    <p style="margin:0;font-size:13px;font-weight:600;color:${COLOURS[tone]}">${status}</p>
    <h2 style="margin:4px 0 8px;font-size:20px;line-height:1.3">${title}</h2>
    <p style="margin:0">${text}</p>
    ${lines.length > 0 && proof(section)}
    ${
      steps.length > 0 &&
      html`<h3 style="margin:18px 0 6px;font-size:15px">${stepsHeading}</h3>
        <ol style="margin:0;padding:0 0 0 22px">${steps.map(step)}</ol>`
    }
    ${kind && html`<p style="margin:12px 0 0;font-size:12px;${MONO};${MUTED}">${kind}</p>`}
  </td></tr>
  <tr><td height="12"></td></tr>`;
}

export function renderHtml({ locale, subject, sections, stepsHeading, footer, link }: Message): string {
  const button = "display:inline-block;background:#1d2329;color:#ffffff;padding:10px 18px;border-radius:6px";
  return String(html`<!doctype html>
<html lang="${locale}">
<head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1"><title>${subject}</title></head>
<body style="margin:0;padding:20px 12px;background:#f1f3f5">
<table role="presentation" align="center" width="100%" cellpadding="0" cellspacing="0"
  style="max-width:620px;${SANS};font-size:15px;line-height:1.5;${INK}">
  <tr><td style="padding:0 0 12px;font-size:17px;font-weight:700">Vigie</td></tr>
  ${sections.map((section) => card(section, stepsHeading))}
  ${
    link &&
    html`<tr><td style="padding:4px 0 14px">
      <a href="${link.url}" style="${button};font-weight:600;text-decoration:none">${link.label}</a></td></tr>`
  }
  ${footer && html`<tr><td style="font-size:13px;${MUTED};${WRAP}">${footer}</td></tr>`}
</table>
</body>
</html>`);
}
