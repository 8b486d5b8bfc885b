BEGIN TRANSACTION;
CREATE TABLE "_sqlite_migrations" (
   "id" INTEGER PRIMARY KEY,
   "migration_set" TEXT,
   "name" TEXT,
   "applied_at" TEXT
);
INSERT INTO "_sqlite_migrations" VALUES(1,'wellworn','runs_and_writes','2026-12-30 00:10:07.119127+00:00');
INSERT INTO "_sqlite_migrations" VALUES(2,'wellworn','versions_and_their_log','2026-12-30 00:10:07.127552+00:00');
INSERT INTO "_sqlite_migrations" VALUES(3,'wellworn','what_tidy_did','2026-12-30 00:10:07.134363+00:00');
INSERT INTO "_sqlite_migrations" VALUES(4,'wellworn','what_runs_saw','2026-12-30 00:10:07.137126+00:00');
CREATE TABLE "cases" (
   "version" INTEGER,
   "params" TEXT,
   PRIMARY KEY ("version", "params")
);
INSERT INTO "cases" VALUES(1,'{"message": "See you at noon", "recipient": "ana@example.com", "subject": "Lunch"}');
CREATE TABLE "changes" (
   "id" INTEGER PRIMARY KEY,
   "version" INTEGER,
   "at" TEXT,
   "was" TEXT,
   "now" TEXT,
   "by" TEXT,
   "reason" TEXT,
   "evidence" TEXT
);
INSERT INTO "changes" VALUES(1,1,'2026-12-30T00:10:07+00:00',NULL,'candidate','person','given to the gate','["send-mail.yaml"]');
INSERT INTO "changes" VALUES(2,1,'2026-12-30T00:10:21+00:00','candidate','validated','gate','passed the gate','["run 57d55364773e with its values: succeeded, proof: fresh page", "with `click button \"Send\"` faked, the proof failed: The write was sent and the site answered 303, but there are 1 of row with \"ana@example.com\" at \"To\" with Subject Lunch, and 1 before."]');
CREATE TABLE "deeds" (
   "batch" TEXT,
   "at" TEXT,
   "deed" TEXT
);
CREATE TABLE "evidence" (
   "run" TEXT PRIMARY KEY,
   "version" INTEGER,
   "at" TEXT,
   "outcome" TEXT,
   "is_gate" INTEGER
);
INSERT INTO "evidence" VALUES('57d55364773e',1,'2026-12-30T00:10:16+00:00','proved',1);
INSERT INTO "evidence" VALUES('9618e12f9cd9',1,'2026-12-30T00:10:30+00:00','proved',0);
CREATE TABLE "proposals" (
   "key" TEXT PRIMARY KEY,
   "verdict" TEXT,
   "at" TEXT
);
CREATE TABLE "runs" (
   "id" TEXT PRIMARY KEY,
   "key" TEXT,
   "request" TEXT,
   "workflow" TEXT,
   "path" TEXT,
   "digest" TEXT,
   "site" TEXT,
   "params" TEXT,
   "started" TEXT,
   "status" TEXT,
   "result" TEXT
);
INSERT INTO "runs" VALUES('57d55364773e',NULL,'691029df5fe80746ad740065ab53b0c5','send-mail','send-mail.yaml','dca78f6fc224b4f60ab5b00c8de07190','http://127.0.0.1:8025','{"recipient": "ana@example.com", "subject": "Lunch", "message": "See you at noon"}','2026-12-30T00:10:11+00:00','succeeded','{"status":"succeeded","reason":"","cause":null,"matches":null,"retryable":false,"proof":"fresh page","outputs":{},"answer":null,"writes":[{"number":1,"what":"send","request":"POST /compose","state":"proved","response":303,"proof":"fresh page","proof_failed":false}],"unproved":["message"],"branches":[],"items_done_before":0,"downloads":[],"healed":[],"blocked":[],"at_most_once":true,"fallback_required":false,"handed_over":null,"model_calls":0,"model_tokens":0,"candidate":null,"workflow":"send-mail","run":"57d55364773e","line":null,"column":null,"page":null,"seconds":4.637,"steps":[{"line":23,"step":"open /compose","started":0.00017029300033755135,"seconds":0.14270450100048038,"outcome":"done"},{"line":16,"step":"fill textbox \"Username\" with demo","started":0.4874625949996698,"seconds":0.11709488300039084,"outcome":"done"},{"line":18,"step":"fill textbox \"Password\" with …","started":0.6065415680004662,"seconds":0.11008631299955596,"outcome":"done"},{"line":20,"step":"click button \"Log in\"","started":0.717422481999165,"seconds":0.13604132300133642,"outcome":"done"},{"line":24,"step":"fill textbox \"To\" with ana@example.com","started":1.3205842799998209,"seconds":0.40955930900054227,"outcome":"done"},{"line":26,"step":"fill textbox \"Subject\" with Lunch","started":1.7375576329995965,"seconds":0.23969339900031628,"outcome":"done"},{"line":28,"step":"fill textbox \"Message\" with See you at noon","started":1.978161425999133,"seconds":0.22533461900093243,"outcome":"done"},{"line":30,"step":"click button \"Send\"","started":2.2046721740007342,"seconds":1.3964782429993647,"outcome":"done"}]}');
INSERT INTO "runs" VALUES('9618e12f9cd9','proved','481ed3cee96fcddb97fa5a263067aa5b','send-mail','/srv/mail/home/workflows/send-mail/v1.yaml','dca78f6fc224b4f60ab5b00c8de07190','http://127.0.0.1:8025','{"recipient": "bo@example.com", "subject": "Q3", "message": "Hello"}','2026-12-30T00:10:26+00:00','succeeded','{"status":"succeeded","reason":"","cause":null,"matches":null,"retryable":false,"proof":"fresh page","outputs":{},"answer":null,"writes":[{"number":1,"what":"send","request":"POST /compose","state":"proved","response":303,"proof":"fresh page","proof_failed":false}],"unproved":["message"],"branches":[],"items_done_before":0,"downloads":[],"healed":[],"blocked":[],"at_most_once":true,"fallback_required":false,"handed_over":null,"model_calls":0,"model_tokens":0,"candidate":null,"workflow":"send-mail","run":"9618e12f9cd9","line":null,"column":null,"page":null,"seconds":3.753,"steps":[{"line":23,"step":"open /compose","started":0.00023515899920312222,"seconds":0.08779471399975591,"outcome":"done"},{"line":24,"step":"fill textbox \"To\" with bo@example.com","started":0.3232277979986975,"seconds":0.31722903700028837,"outcome":"done"},{"line":26,"step":"fill textbox \"Subject\" with Q3","started":0.6413723359983123,"seconds":0.20766881800045667,"outcome":"done"},{"line":28,"step":"fill textbox \"Message\" with Hello","started":0.8500691019999067,"seconds":0.16598540599989065,"outcome":"done"},{"line":30,"step":"click button \"Send\"","started":1.0166629229988757,"seconds":1.3207229220006411,"outcome":"done"}]}');
INSERT INTO "runs" VALUES('d18c3ccc9fb1','in-doubt','aa84f84420653bcde228d3b52fae7ffb','other','other.yaml','f3fc99632001f5a5693210f71588e27b','http://127.0.0.1:8025','{"recipient": "bo@example.com", "subject": "Q3", "message": "Hello"}','2026-12-30T00:10:36+00:00','uncertain','{"status":"uncertain","reason":"The write was sent and the site answered 303, but there are 1 of row with \"bo@example.com\" at \"To\" with Subject Q3, and 1 before.","cause":"unproved","matches":null,"retryable":false,"proof":null,"outputs":{},"answer":null,"writes":[{"number":1,"what":"send","request":"POST /compose","state":"sent","response":303,"proof":null,"proof_failed":true}],"unproved":["message"],"branches":[],"items_done_before":0,"downloads":[],"healed":[],"blocked":[],"at_most_once":true,"fallback_required":false,"handed_over":null,"model_calls":0,"model_tokens":0,"candidate":null,"workflow":"other","run":"d18c3ccc9fb1","line":30,"column":5,"page":"http://127.0.0.1:8025/sent","seconds":6.795,"steps":[{"line":23,"step":"open /compose","started":0.00019661300029838458,"seconds":0.11559523300093133,"outcome":"done"},{"line":24,"step":"fill textbox \"To\" with bo@example.com","started":0.46988380800030427,"seconds":0.39471370600040245,"outcome":"done"},{"line":26,"step":"fill textbox \"Subject\" with Q3","started":0.8733163080014492,"seconds":0.36836192999908235,"outcome":"done"},{"line":28,"step":"fill textbox \"Message\" with Hello","started":1.2424862190000567,"seconds":0.2761546620004083,"outcome":"done"},{"line":30,"step":"click button \"Send\"","started":1.519402693000302,"seconds":2.5928251700006513,"outcome":"stopped"}]}');
CREATE TABLE "sightings" (
   "site" TEXT,
   "kind" TEXT,
   "subject" TEXT,
   "fact" TEXT,
   "workflow" TEXT,
   "run" TEXT,
   "at" TEXT
);
INSERT INTO "sightings" VALUES('http://127.0.0.1:8025','start','send-mail','/compose','send-mail','57d55364773e','2026-12-30T00:10:16+00:00');
CREATE TABLE "versions" (
   "id" INTEGER PRIMARY KEY,
   "number" INTEGER,
   "writes" INTEGER,
   "replaces" INTEGER,
   "probation" INTEGER,
   "name" TEXT,
   "digest" TEXT,
   "state" TEXT,
   "site" TEXT,
   "proved_on" TEXT,
   "task" TEXT,
   "slots" TEXT,
   "source" TEXT,
   "added" TEXT
);
INSERT INTO "versions" VALUES(1,1,1,NULL,0,'send-mail','dca78f6fc224b4f60ab5b00c8de07190','validated','http://127.0.0.1:8025','http://127.0.0.1:8025','Send ${recipient} a mail with the subject ${subject} that says ${message}','{"recipient": {"shape": "email", "is_list": false, "choices": [], "example": "ana@example.com"}, "subject": {"shape": "text", "is_list": false, "choices": [], "example": "Lunch"}, "message": {"shape": "speech", "is_list": false, "choices": [], "example": "See you at noon"}}','person','2026-12-30T00:10:07+00:00');
CREATE TABLE "wordings" (
   "version" INTEGER,
   "wording" TEXT,
   "sieve" TEXT,
   "run" TEXT,
   PRIMARY KEY ("version", "wording")
);
INSERT INTO "wordings" VALUES(1,'Send ${recipient} a mail with the subject ${subject} that says ${message}','send%a mail with the subject%that says%',NULL);
CREATE TABLE "workflows" (
   "digest" TEXT PRIMARY KEY,
   "text" TEXT
);
INSERT INTO "workflows" VALUES('dca78f6fc224b4f60ab5b00c8de07190','wellworn: 2
name: send-mail
task: Send ${recipient} a mail with the subject ${subject} that says ${message}
site: http://127.0.0.1:8025
browser: {locale: en-US, timezone: UTC, viewport: "1280x720"}
parameters:
  recipient: {type: string, example: ana@example.com}
  subject: {type: string, example: Lunch}
  message: {type: string, example: See you at noon}
secrets: [password]

login:
  at: /
  when: textbox "Password"
  steps:
    - fill: textbox "Username"
      with: demo
    - fill: textbox "Password"
      with: ${password}
    - click: button "Log in"

steps:
  - open: /compose
  - fill: textbox "To"
    with: ${recipient}
  - fill: textbox "Subject"
    with: ${subject}
  - fill: textbox "Message"
    with: ${message}
  - click: button "Send"
    irreversible: send
    recheck: [textbox "To", textbox "Subject", textbox "Message"]
    sends:
      request: POST /compose
      fields: {to: ''${recipient}'', subject: ''${subject}'', body: ''${message}''}
      free: [csrf]

final:
  - load: /sent
    one_more: row with "${recipient}" at "To"
    has: {Subject: ''${subject}''}
    next: css "a[rel~=next]"

background:
  - {request: POST /drafts, why: ''it follows an edit, and a later submit sends the same values''}

fingerprints:
  textbox "Username": {name: username, id: username, near: [Password]}
  textbox "Password": {name: password, id: password, near: [Username]}
  button "Log in": {id: login, type: submit}
  textbox "To": {name: to, id: to, near: [Subject, Message]}
  textbox "Subject": {name: subject, id: subject, near: [To, Message]}
  textbox "Message": {name: body, id: body, near: [To, Subject]}
  button "Send": {id: send, type: submit, near: [Sent, Contacts, Log out, Cancel]}
');
INSERT INTO "workflows" VALUES('f3fc99632001f5a5693210f71588e27b','wellworn: 2
name: other
task: Send ${recipient} a mail with the subject ${subject} that says ${message}
site: http://127.0.0.1:8025
browser: {locale: en-US, timezone: UTC, viewport: "1280x720"}
parameters:
  recipient: {type: string, example: ana@example.com}
  subject: {type: string, example: Lunch}
  message: {type: string, example: See you at noon}
secrets: [password]

login:
  at: /
  when: textbox "Password"
  steps:
    - fill: textbox "Username"
      with: demo
    - fill: textbox "Password"
      with: ${password}
    - click: button "Log in"

steps:
  - open: /compose
  - fill: textbox "To"
    with: ${recipient}
  - fill: textbox "Subject"
    with: ${subject}
  - fill: textbox "Message"
    with: ${message}
  - click: button "Send"
    irreversible: send
    recheck: [textbox "To", textbox "Subject", textbox "Message"]
    sends:
      request: POST /compose
      fields: {to: ''${recipient}'', subject: ''${subject}'', body: ''${message}''}
      free: [csrf]

final:
  - load: /sent
    one_more: row with "${recipient}" at "To"
    has: {Subject: ''${subject}''}
    next: css "a[rel~=next]"

background:
  - {request: POST /drafts, why: ''it follows an edit, and a later submit sends the same values''}

fingerprints:
  textbox "Username": {name: username, id: username, near: [Password]}
  textbox "Password": {name: password, id: password, near: [Username]}
  button "Log in": {id: login, type: submit}
  textbox "To": {name: to, id: to, near: [Subject, Message]}
  textbox "Subject": {name: subject, id: subject, near: [To, Message]}
  textbox "Message": {name: body, id: body, near: [To, Subject]}
  button "Send": {id: send, type: submit, near: [Sent, Contacts, Log out, Cancel]}
');
CREATE TABLE "writes" (
   "run" TEXT,
   "number" INTEGER,
   "claim" TEXT,
   "state" TEXT,
   "entry" TEXT,
   PRIMARY KEY ("run", "number")
);
INSERT INTO "writes" VALUES('57d55364773e',1,'b059fa57d882f227503791ac4bb67478','proved','{"number":1,"what":"send","request":"POST /compose","state":"proved","response":303,"proof":"fresh page","proof_failed":false,"version":2,"write":"POST /compose","claim":"b059fa57d882f227503791ac4bb67478","baseline":[0],"page":"http://127.0.0.1:8025/compose","created":null,"values":{"recipient":"ana@example.com","subject":"Lunch"},"ids":{},"is_last_round":true,"ends_task":true,"at_most_once":true,"loop_item":null,"caveat":""}');
INSERT INTO "writes" VALUES('9618e12f9cd9',1,'c7a5a4a235c87c0b0a3794f0930b009f','proved','{"number":1,"what":"send","request":"POST /compose","state":"proved","response":303,"proof":"fresh page","proof_failed":false,"version":2,"write":"POST /compose","claim":"c7a5a4a235c87c0b0a3794f0930b009f","baseline":[0],"page":"http://127.0.0.1:8025/compose","created":null,"values":{"recipient":"bo@example.com","subject":"Q3"},"ids":{},"is_last_round":true,"ends_task":true,"at_most_once":true,"loop_item":null,"caveat":""}');
INSERT INTO "writes" VALUES('d18c3ccc9fb1',1,'c7a5a4a235c87c0b0a3794f0930b009f','sent','{"number":1,"what":"send","request":"POST /compose","state":"sent","response":303,"proof":null,"proof_failed":true,"version":2,"write":"POST /compose","claim":"c7a5a4a235c87c0b0a3794f0930b009f","baseline":[1],"page":"http://127.0.0.1:8025/compose","created":null,"values":{"recipient":"bo@example.com","subject":"Q3"},"ids":{},"is_last_round":true,"ends_task":true,"at_most_once":true,"loop_item":null,"caveat":""}');
CREATE UNIQUE INDEX "idx__sqlite_migrations_migration_set_name"
    ON "_sqlite_migrations" ("migration_set", "name");
CREATE INDEX "idx_runs_key"
    ON "runs" ("key");
CREATE INDEX "idx_writes_claim"
    ON "writes" ("claim");
CREATE UNIQUE INDEX "idx_versions_name_number"
    ON "versions" ("name", "number");
CREATE UNIQUE INDEX "idx_versions_digest"
    ON "versions" ("digest");
CREATE UNIQUE INDEX one_in_use ON versions (name) WHERE state = 'validated';
CREATE INDEX "idx_changes_version"
    ON "changes" ("version");
CREATE INDEX "idx_evidence_version"
    ON "evidence" ("version");
CREATE TRIGGER no_UPDATE BEFORE UPDATE ON changes BEGIN SELECT RAISE(ABORT, 'the log only grows'); END;
CREATE TRIGGER no_DELETE BEFORE DELETE ON changes BEGIN SELECT RAISE(ABORT, 'the log only grows'); END;
CREATE INDEX "idx_runs_workflow"
    ON "runs" ("workflow");
CREATE INDEX "idx_runs_digest"
    ON "runs" ("digest");
CREATE INDEX "idx_sightings_site_kind_subject"
    ON "sightings" ("site", "kind", "subject");
COMMIT;
