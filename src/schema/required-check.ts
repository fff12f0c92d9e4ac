// Ajv's check that `object` has each of `names`. `npm run generate` writes this file.
/* eslint-disable */
// @ts-nocheck
'use strict'
export const validate = validate10
export default validate10
const schema27 = {properties: {object: {required: {$data: '1/names'}}}}
const func0 = Object.prototype.hasOwnProperty
function validate10(data, {instancePath = '', parentData, parentDataProperty, rootData = data} = {}) {
  let vErrors = null
  let errors = 0
  if (data && typeof data == 'object' && !Array.isArray(data)) {
    if (data.object !== undefined && func0.call(data, 'object')) {
      let data0 = data.object
      if (data0 && typeof data0 == 'object' && !Array.isArray(data0)) {
        const vSchema0 = data && data.names
        if (!(vSchema0 === undefined)) {
          if (!Array.isArray(vSchema0)) {
            const err0 = {
              instancePath: instancePath + '/object',
              schemaPath: '#/properties/object/required',
              keyword: 'required',
              params: {},
            }
            if (vErrors === null) {
              vErrors = [err0]
            } else {
              vErrors.push(err0)
            }
            errors++
          } else {
            for (const prop0 of vSchema0) {
              if (data0[prop0] === undefined || !func0.call(data0, prop0)) {
                const err1 = {
                  instancePath: instancePath + '/object',
                  schemaPath: '#/properties/object/required',
                  keyword: 'required',
                  params: {missingProperty: prop0},
                }
                if (vErrors === null) {
                  vErrors = [err1]
                } else {
                  vErrors.push(err1)
                }
                errors++
              }
            }
          }
        }
      }
    }
  }
  validate10.errors = vErrors
  return errors === 0
}
