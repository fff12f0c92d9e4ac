// Ranks tools for a query with BM25F: a word counts by how rare it is, and by the field that it is in.
import {splitHumps} from '../lists/humps.js'
import {findMatches, type Match} from './match.js'
import {fold, queryWords, wordsIn} from './words.js'

/** The text of one tool. */
export interface Fields {
  arguments: string
  description: string
  name: string
  server: string
}

const FIELDS = [
  {lengthEffect: 0.5, weight: 3}, // name
  {lengthEffect: 0.5, weight: 1}, // server
  {lengthEffect: 0.6, weight: 1}, // description
  {lengthEffect: 0.75, weight: 0.4}, // arguments
] as const
const NAME = 0
// BM25's k1: how long repeats of a word go on adding to the score.
const SATURATION = 1.2
// What a tool gains when the query has every word of its name.
const WHOLE_NAME_BONUS = 0.3
const MOST_QUERY_WORDS = 200

/** The items that match, the best first. Equals stay in their order, and a query that is a tool's name finds it first. */
export function rank<T>(query: string, items: T[], fieldsOf: (item: T) => Fields): T[] {
  const all = items.map(fieldsOf)
  // Field `f` of tool `t` has the place `t * FIELDS.length + f`.
  const texts: string[] = []
  for (const {arguments: text, description, name, server} of all)
    texts.push(fold(splitHumps(name)), fold(`${server} ${splitHumps(server)}`), fold(description), fold(text))
  const weights = weightsOf(texts)
  const scores = new Float64Array(items.length)
  const nameWordsFound = new Float64Array(items.length)
  for (const matches of findMatches(queryWords(query).slice(0, MOST_QUERY_WORDS), texts)) {
    const hits = hitsOf(matches, weights)
    let toolCount = 0
    for (const {likeness} of hits.values()) toolCount += likeness
    const rarity = Math.log(1 + (items.length - toolCount + 0.5) / (toolCount + 0.5))
    for (const [tool, {frequency, inName, likeness}] of hits) {
      scores[tool]! += (rarity * likeness * frequency) / (frequency + SATURATION * likeness)
      nameWordsFound[tool]! += inName
    }
  }

  const wanted = query.trim()
  const finalScore = (tool: number): number => {
    if (all[tool]!.name === wanted) return Number.MAX_VALUE
    const found = nameWordsFound[tool]!
    const share = found && Math.min(1, found / wordsIn(texts[tool * FIELDS.length + NAME]!).length)
    return scores[tool]! * (1 + WHOLE_NAME_BONUS * share)
  }
  return items
    .map((item, tool) => ({item, score: finalScore(tool)}))
    .filter(({score}) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({item}) => item)
}

/** What one occurrence counts in each text: less in one that is long for its field. */
function weightsOf(texts: string[]): number[] {
  const totals = FIELDS.map(() => 0)
  texts.forEach(({length}, place) => (totals[place % FIELDS.length]! += length))
  return texts.map(({length}, place) => {
    const {lengthEffect, weight} = FIELDS[place % FIELDS.length]!
    const average = totals[place % FIELDS.length]! / (texts.length / FIELDS.length)
    return weight / (1 - lengthEffect + (lengthEffect * length) / average)
  })
}

interface Hit {
  frequency: number
  /** The best likeness in the name. */
  inName: number
  /** The best in any field. */
  likeness: number
}

/** How one word of the query occurs in each tool that has it. */
function hitsOf(matches: Match[], weights: number[]): Map<number, Hit> {
  const hits = new Map<number, Hit>()
  for (const {likeness, places} of matches)
    for (const place of places) {
      const tool = Math.floor(place / FIELDS.length)
      let hit = hits.get(tool)
      if (!hit) hits.set(tool, (hit = {frequency: 0, inName: 0, likeness: 0}))
      hit.frequency += likeness * weights[place]!
      hit.likeness = Math.max(hit.likeness, likeness)
      if (place % FIELDS.length === NAME) hit.inName = Math.max(hit.inName, likeness)
    }
  return hits
}
