import assert from 'node:assert/strict'

import fc from 'fast-check'
import {join} from 'shlex'

import {homeFolder} from '../../src/files/folders.ts'
import {OWN} from '../../src/servers/dialect.ts'
import {shownTarget} from '../../src/servers/masking.ts'
import {parseTemplate} from '../../src/servers/template.ts'
import {namesSecret} from '../../src/text/secret-shapes.ts'
import {Secrets} from '../../src/text/secrets.ts'
import {splitWords} from '../../src/text/words.ts'
import {property} from '../support/properties.js'

const shown = (raw) => shownTarget({file: {dialect: OWN}, raw})
const knowing = (entry, inherited) => {
  const secrets = new Secrets()
  secrets.addServer(entry, inherited)
  return secrets
}

describe('what a secret looks like', () => {
  const SHAPES = [
    '--api-key SECRET',
    '--token=SECRET --port=1',
    '--jdbc.password=SECRET',
    '-Dx.password=SECRET',
    "'Server=db;User Id=me;Password=SECRET;Port=1'",
    '-e MYSQL_PWD=SECRET -e PGPASSWORD=SECRET',
    'user:SECRET@tcp(db)/app',
    '--db=user:SECRET@db.example:5432/app',
    'postgres://me:SECRET@db/x redis://:SECRET@db',
    'jdbc:mysql://db/x?user=me&password=SECRET&ssl=1',
    'jdbc:oracle:thin:me/SECRET@db:1521',
    "'--header=Authorization: Bearer SECRET'",
    "--header 'X-Api-Key: SECRET' --header Authorization:SECRET",
    `--config '{"apiKey":"SECRET","maxTokens":5,"auth":{"secret": "SECRET"}}'`,
    `-c 'A_TOKEN=SECRET run --password "SECRET" -H "Cookie: SECRET" --fast'`,
    '-u me:SECRET --user=me:SECRET',
    '--requirepass SECRET SSHPASS=SECRET /password:SECRET',
  ]
  for (const shape of SHAPES)
    it(`is known in ${shape}`, () => {
      const words = (secret) => splitWords(shape.replaceAll('SECRET', secret))
      for (const secret of ['pw', 'open-sesame1'])
        assert.deepEqual(splitWords(shown({args: words(secret), command: 'x'})), ['x', ...words('***')])
      assert.equal(knowing({args: words('open-sesame1')}).mask('refused open-sesame1.'), 'refused ***.')
    })

  it('is known in a URL, a whole line and a bare token, whatever variables stand around it', () => {
    const cases = [
      [{url: '${BASE}/mcp?token=${T:-hunter}'}, '${BASE}/mcp?token=${T:-***}'],
      [{url: 'https://me:hunter@a.example:${PORT}/mcp?k=hunterhunter'}, 'https://me:***@a.example:${PORT}/mcp?k=***'],
      [{url: 'https://a.example/s/0123456789abcdefghijk/mcp'}, 'https://a.example/s/***/mcp'],
      [
        {args: ['-phunter2hunter', '-p8080:80', '-python3', 'amqp://me:a/b@host', 'http://host:80/a@b'], command: 'x'},
        'x -p*** -p8080:80 -python3 amqp://me:***@host http://host:80/a@b',
      ],
      [{command: 'npx thing --password hunter --fast'}, "'npx thing --password *** --fast'"],
      [{args: ['sk-hunter0123456789abcdefghij', 'hunter22'], command: 'x', env: {A_KEY: 'hunter22'}}, 'x *** ***'],
    ]
    for (const [raw, expected] of cases) assert.equal(shown(raw), expected)
  })

  it('is not seen in packages, images, paths, settings or placeholders', () => {
    const line =
      'x npm:pkg@latest jsr:@a/b@1 ghcr.io/a/secret:1 a:1@sha256:ab --token-file /a/b --auth none --no-auth dir --max-tokens=4096 --key ~/k.pem --token ${T} --author me'
    const [command, ...args] = line.split(' ')
    assert.equal(shown({args, command}), line)
  })

  it('goes by the words of a name', () => {
    const [yes, no] = [
      'apiKey STRIPE_KEY db.password accesstoken GH_PAT SECRET_KEY_BASE',
      'author keyword monkey AUTH_MODE max_tokens sortKey PATH compass bypass pageToken',
    ]
    assert.deepEqual(`${yes} ${no}`.split(' ').filter(namesSecret), yes.split(' '))
  })

  it('leaves ordinary words and paths alone', () => {
    const env = {
      AUTH: 'required',
      MODE: 'required',
      POSTGRES_PASSWORD: 'postgres',
      REGION: 'us-east-1',
      STAGE: 'production',
    }
    const secrets = knowing({env, headers: {'X-Stage': 'production'}, url: 'https://a.example/?stage=production'})
    const text = 'city is required; saved production/a.png in us-east-1 and /var/lib/postgres, as postgresql'
    assert.equal(secrets.mask(text), text)
    assert.equal(secrets.mask('bad password "postgres" at /?stage=production'), 'bad password "***" at /?stage=***')
  })

  it('leaves our own words alone, even if one of them is the password', () => {
    const secrets = knowing({env: {API_TOKEN: 'Error', PASSWORD: 'server'}})
    const text = 'Error: The server exited. Choose one with --server, as in --server=server.js'
    assert.equal(secrets.mask(text), text)
    assert.equal(
      secrets.mask('-e PASSWORD=server, {"pw":"server"}, wrong password: server.'),
      '-e PASSWORD=***, {"pw":"***"}, wrong password: ***.',
    )
  })

  it('tells which lines hold one', () => {
    const secrets = knowing({env: {API_TOKEN: 'hunter2hunter2', PROJECT: 'blue-harbour'}})
    assert.deepEqual(
      ['a hunter2hunter2', 'https://me:example@host'].map((text) => secrets.occurIn(text)),
      [true, false],
    )
    const holds = (line) => secrets.areIn(splitWords(line))
    const yes = [
      't note=hunter2hunter2',
      't password=x',
      't login[token]:=1',
      't note=ghp_madeup',
      `t a:='{"apiKey":"x"}'`,
    ]
    assert.deepEqual(
      [...yes, 't folder=blue-harbour/tmp', 't author=me', 't url=https://a.example/?q=something'].filter(holds),
      yes,
    )
  })

  it('is found in a long value, and beside placeholders that are nested without end', () => {
    assert.equal(shown({args: ['token=abc;'.repeat(20_000)], command: 'x'}), `x ${'token=***;'.repeat(20_000)}`)
    const nested = '${A:-'.repeat(20_000) + '}'.repeat(20_000)
    assert.equal(shown({args: [nested, '--token=abc'], command: 'x'}), `x ${nested} --token=***`)
  })

  property(
    'a template’s parts are its text',
    fc.string({unit: fc.constantFrom('${', '}', '{', '$', 'A', ':-', 'cmd:', ' ')}),
    (text) =>
      assert.equal(
        parseTemplate(text, OWN)
          .map((part) => part.written ?? part)
          .join(''),
        text,
      ),
  )
})

describe('on Windows', () => {
  it('a command line keeps its backslashes', () => {
    const line = String.raw`node C:\srv\index.js "C:\My Files\" '\\host\share'`
    assert.deepEqual(splitWords(line, 'win32'), ['node', 'C:\\srv\\index.js', 'C:\\My Files\\', '\\\\host\\share'])
    assert.deepEqual(splitWords('a\\ b', 'linux'), ['a b'])
  })

  property('quoted words split into themselves', fc.array(fc.string({unit: fc.constantFrom(...'a\\ \'"$')})), (words) =>
    assert.deepEqual(splitWords(join(words), 'win32'), words),
  )

  it('USERPROFILE comes before HOME', () => {
    const env = {HOME: '/home/me', USERPROFILE: 'C:\\Users\\me'}
    assert.deepEqual([homeFolder(env, 'win32'), homeFolder(env, 'linux')], [env.USERPROFILE, env.HOME])
  })
})
