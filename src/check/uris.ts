// What is wrong with a resource's URI (RFC 3986) or a template (RFC 6570). Letters outside ASCII are let through.
const SCHEME = /^[a-z][a-z\d+.-]*:/i
const EXPRESSION = /\{[^{}]*\}/g
const VARIABLE = /^(?:\w|%[\da-f]{2})+(?:\.(?:\w|%[\da-f]{2})+)*(?:\*|:[1-9]\d{0,3})?$/i

export function uriFault(uri: string): string | undefined {
  if (!SCHEME.test(uri)) return 'It has no scheme.'
  if (uri.search(EXPRESSION) >= 0) return 'It is a template, and belongs in resources/templates/list.'
  return characterFault(uri) ?? (URL.canParse(uri) ? undefined : 'Its host or port is malformed.')
}

export function templateFault(template: string): string | undefined {
  for (const [expression] of template.matchAll(EXPRESSION)) {
    const variables = expression
      .slice(1, -1)
      .replace(/^[+#./;?&]/, '')
      .split(',')
    if (!variables.every((variable) => VARIABLE.test(variable))) return `${expression} is no valid expression.`
  }
  const literal = template.replaceAll(EXPRESSION, 'x')
  if (/[{}]/.test(literal)) return 'Its braces do not pair up.'
  // An expression at the start may expand to the scheme.
  return template.startsWith('{') || SCHEME.test(literal) ? characterFault(literal) : 'It has no scheme.'
}

function characterFault(text: string): string | undefined {
  const [found] = /[\p{Cc} "<>\\^`{|}]|%(?![\da-f]{2})/iu.exec(text) ?? []
  return found && `It holds ${JSON.stringify(found)}, which must be written as ${encodeURIComponent(found)}.`
}
