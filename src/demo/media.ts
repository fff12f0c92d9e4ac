// The demo server's picture and sound.

/** A chequerboard of 64 by 64 pixels. */
export const IMAGE_PNG =
  'iVBORw0KGgoAAAANSUhEUgAAAEAAAABAAQMAAACQp+OdAAAABlBMVEUAlrT///9pj5SgAAAAGElEQVR42mP4zwCBDBQyGKhk0Kh7hpR7APMC/wEGsSTrAAAAAElFTkSuQmCC'

const SAMPLE_RATE = 8000
const SAMPLES = 800

/** A tenth of a second, in 8-bit mono. */
export function silenceWav(): string {
  const wav = Buffer.alloc(44 + SAMPLES, 128)
  wav.write('RIFF....WAVEfmt ')
  wav.write('data', 36)
  const fields = {4: 36 + SAMPLES, 16: 16, 20: 0x1_00_01, 24: SAMPLE_RATE, 28: SAMPLE_RATE, 32: 0x8_00_01, 40: SAMPLES}
  for (const [offset, value] of Object.entries(fields)) wav.writeUInt32LE(value, Number(offset))
  return wav.toString('base64')
}
