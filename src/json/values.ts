// Reading JSON values whose shape nobody has promised.
import {ExactNumber} from './exact.js'

export type JsonObject = Record<string, unknown>
export type JsonType = 'array' | 'boolean' | 'null' | 'number' | 'object' | 'string'

export function isContainer(value: unknown): value is Record<number | string, unknown> {
  return typeof value === 'object' && value !== null && !(value instanceof ExactNumber)
}

export function isObject(value: unknown): value is JsonObject {
  return isContainer(value) && !Array.isArray(value)
}

export function asObject(value: unknown): JsonObject {
  return isObject(value) ? value : {}
}

export function asArray(value: unknown): unknown[] {
  return Array.isArray(value) ? value : []
}

export function asString(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined
}

export function asNumber(value: unknown): number | undefined {
  return typeof value === 'number' ? value : undefined
}

export function stringsIn(value: unknown): string[] {
  return asArray(value).filter((item) => typeof item === 'string')
}

export function jsonTypeOf(value: unknown): JsonType {
  if (value === null) return 'null'
  if (value instanceof ExactNumber) return 'number'
  return Array.isArray(value) ? 'array' : (typeof value as JsonType)
}

/** Never finds `constructor` or `toString` on the prototype. */
export function getOwn(target: object, key: number | string): unknown {
  return Object.hasOwn(target, key) ? (target as JsonObject)[key] : undefined
}

/** Treats `__proto__` as any other key. */
export function setOwn(target: object, key: number | string, value: unknown): void {
  Object.defineProperty(target, key, {configurable: true, enumerable: true, value, writable: true})
}

/** A copy without the members that are null: many servers write null where a field should be absent. */
export function withoutNulls(value: JsonObject, depth = 1): JsonObject {
  const kept = Object.entries(value).filter(([, member]) => member !== null)
  const deeper = (member: unknown): unknown =>
    depth > 1 && isObject(member) ? withoutNulls(member, depth - 1) : member
  return Object.fromEntries(kept.map(([key, member]) => [key, deeper(member)]))
}
