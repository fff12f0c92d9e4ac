// Finds missing required properties. Ajv gets a skeleton that says nothing else, so that it compiles whatever the draft.
import AjvCore, {type ErrorObject, type ValidateFunction} from 'ajv/dist/core.js'
import allOf from 'ajv/dist/vocabularies/applicator/allOf.js'
import anyOf from 'ajv/dist/vocabularies/applicator/anyOf.js'
import items from 'ajv/dist/vocabularies/applicator/items.js'
import properties from 'ajv/dist/vocabularies/applicator/properties.js'
import required from 'ajv/dist/vocabularies/validation/required.js'

import {isObject, type JsonObject} from '../json/values.js'
import {dottedPath} from './path.js'
import type {Shape} from './shape.js'

// Validators by their skeleton's text: a batch meets the same few again and again.
const compiled = new Map<string, ValidateFunction>()
const MOST_COMPILED = 500
let ajv: AjvCore.default | undefined

/** What is missing, each as a path or as a choice between paths. */
export function findMissing(shape: Shape, value: JsonObject): string[] {
  const skeleton = skeletonOf(shape, value)
  if (!skeleton) return []
  const validate = compile(skeleton)
  return validate(value) ? [] : describe(validate.errors ?? [])
}

/** Follows the value, so that it ends on a recursive schema and covers only the objects that were given. */
function skeletonOf(shape: Shape, value: unknown): JsonObject | undefined {
  if (Array.isArray(value)) {
    const tuple = value.map((item, index) => skeletonOf(shape.item(index), item))
    if (!tuple.some(Boolean)) return undefined
    const isUniform = new Set(tuple.map((item) => JSON.stringify(item))).size === 1
    return {items: isUniform ? tuple[0] : tuple.map((item) => item ?? true)}
  }
  if (!isObject(value)) return undefined

  const members = Object.entries(value).map(([key, member]) => [key, skeletonOf(shape.property(key), member)] as const)
  const nested = members.filter(([, skeleton]) => skeleton)
  const choices = shape.alternatives
    .map((group) => group.filter((branch) => branch.allows('object')))
    .map((group) =>
      group.map((branch) => ({required: branch.required.filter((name) => !shape.required.includes(name))})),
    )
    .filter((group) => group.length > 1 && group.every((branch) => branch.required.length > 0))
  if (shape.required.length + nested.length + choices.length === 0) return undefined
  return {
    required: shape.required,
    ...(nested.length > 0 && {properties: Object.fromEntries(nested)}),
    ...(choices.length > 0 && {allOf: choices.map((group) => ({anyOf: group}))}),
  }
}

export function compile(skeleton: JsonObject): ValidateFunction {
  const text = JSON.stringify(skeleton)
  if (!compiled.has(text)) {
    if (compiled.size >= MOST_COMPILED) compiled.clear()
    if (compiled.size === 0) ajv = newAjv()
    compiled.set(text, ajv!.compile(skeleton))
  }
  return compiled.get(text)!
}

function newAjv(): AjvCore.default {
  const keywords = [required, properties, items, allOf, anyOf].map((keyword) => keyword.default)
  const options = {
    allErrors: true,
    logger: false as const,
    meta: false,
    ownProperties: true,
    strict: false,
    validateSchema: false,
    verbose: true,
  }
  return new AjvCore.default({...options, code: {optimize: false}, keywords, messages: false})
}

function describe(errors: ErrorObject[]): string[] {
  return errors.flatMap(({instancePath, keyword, params, schema, schemaPath}) => {
    const path = (name: string): string => dottedPath(instancePath, name)
    if (keyword === 'anyOf')
      return `either ${(schema as Array<{required: string[]}>).map(({required}) => required.map(path).join(' and ')).join(' or ')}`
    return /\/anyOf\/\d+\/required$/.test(schemaPath) ? [] : path(params.missingProperty as string)
  })
}
