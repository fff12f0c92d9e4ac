// What a modern subscription can ask for.
import {asObject, type JsonObject} from '../../json/values.js'

export const ACKNOWLEDGED = 'notifications/subscriptions/acknowledged'
export const RESOURCE_UPDATED = 'notifications/resources/updated'

const LISTS = ['prompts', 'resources', 'tools']

/** The filter for each list whose changes the server announces. */
export function announcedLists(capabilities: JsonObject): JsonObject {
  const announced = LISTS.filter((list) => asObject(capabilities[list]).listChanged === true)
  return Object.fromEntries(announced.map((list) => [`${list}ListChanged`, true]))
}

/** The member of a filter that asks for this notification, if it tells of a list. */
export function filterMemberFor(method: string): string | undefined {
  const list = LISTS.find((name) => method === `notifications/${name}/list_changed`)
  return list && `${list}ListChanged`
}
