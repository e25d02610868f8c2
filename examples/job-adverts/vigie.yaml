# Watches job adverts: each newsletter holds several, and each advert becomes a record to review.
#
#   export ANTHROPIC_API_KEY=...      # or OPENAI_API_KEY
#   vigie run
#   vigie records
#
# To watch a careers page too, add a source with `url:` in place of the file and its columns.

sources:
  - key: newsletters
    file: newsletters.jsonl
    idColumn: issue
    textColumn: body
    task: jobs

tasks:
  jobs:
    instructions: >
      List every job that is advertised as open. Leave out courses, news and posts that are filled.
      Give `role` as the advert words it, without the workload, and `salary` only when it is stated.
    records: many
    # An advert with the same employer and role is the same record, even when its salary or town changes.
    identity: [employer, role]
    schema:
      type: object
      required: [employer, role, contract]
      properties:
        employer: { type: string }
        role: { type: string }
        town: { type: string }
        contract: { enum: [permanent, fixed-term, apprenticeship, unstated] }
        salary: { type: string }
