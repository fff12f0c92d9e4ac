// The common words of mcpcli's own messages. Where a password is one of them, to mask it in a sentence would garble
// the sentence, and give the password away to anyone who can fill the gap.
export const OWN_WORDS = new Set(
  `address again alive answer argument arguments auth batch browser call cannot check client closed command config
  connection demo empty endpoint entry error failed file folder form header help host http https input issuer json keep
  limit line list local login mcpcli message missing name network next nothing number object only open output package
  pass password path plugin port process program prompt protocol provider proxy read record refused remote reply request
  resource result root save schema scope script secret send server servers session sessions shell start state stdin
  stdout stream string task terminal test text that this time timeout token tool tools transport trust type unknown user
  valid value variable version wait warning with write your`.split(/\s+/),
)
