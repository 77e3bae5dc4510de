servers: { db: "x" } # why
list:
