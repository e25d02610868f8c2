# Classifies customer reviews: one record for each row of a CSV file, published with no review.
#
#   export ANTHROPIC_API_KEY=...      # or OPENAI_API_KEY
#   vigie run
#   vigie records --csv
#
# Add rows to reviews.csv and run again: only the new ones are sent.

sources:
  - key: reviews
    file: reviews.csv
    idColumn: id
    textColumn: text
    task: reviews

tasks:
  reviews:
    instructions: >
      Classify this review of a bicycle shop. `topic` is what the customer talks about most.
      `needsReply` is true when they ask a question or have a problem that is still open.
    records: one
    review: false
    schema:
      type: object
      required: [sentiment, topic, needsReply]
      properties:
        sentiment: { enum: [positive, neutral, negative] }
        topic: { enum: [product, repair, delivery, price, staff, other] }
        needsReply: { type: boolean }
