// The page that the browser lands on. It loads nothing, and runs nothing.

export const PAGE_HEADERS = {
  'cache-control': 'no-store',
  connection: 'close',
  'content-security-policy': "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'",
  'content-type': 'text/html; charset=utf-8',
  'referrer-policy': 'no-referrer',
}

const STYLE = `:root { color-scheme: light dark; font: 1.1rem/1.5 system-ui, sans-serif }
main { margin: 20vh auto 0; max-width: 32rem; overflow-wrap: anywhere; padding: 0 1.5rem }
h1 { font-size: 1.6rem; margin: 0.25rem 0 }
small { font-family: ui-monospace, monospace; opacity: 0.65 }`

export function page(heading: string, text: string): string {
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>mcpcli: ${escapeHtml(heading)}</title>
<style>${STYLE}</style>
<main><small>mcpcli</small><h1>${escapeHtml(heading)}</h1><p>${escapeHtml(text)}</p></main>
</html>
`
}

function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`)
}
