BEGIN TRANSACTION;
CREATE TABLE "_sqlite_migrations" (
   "id" INTEGER PRIMARY KEY,
   "migration_set" TEXT,
   "name" TEXT,
   "applied_at" TEXT
);
INSERT INTO "_sqlite_migrations" VALUES(1,'wellworn','runs_and_writes','2027-01-04 15:30:41.464149+00:00');
INSERT INTO "_sqlite_migrations" VALUES(2,'wellworn','versions_and_their_log','2027-01-04 15:30:41.466936+00:00');
INSERT INTO "_sqlite_migrations" VALUES(3,'wellworn','what_tidy_did','2027-01-04 15:30:41.471170+00:00');
INSERT INTO "_sqlite_migrations" VALUES(4,'wellworn','what_runs_saw','2027-01-04 15:30:41.474193+00:00');
INSERT INTO "_sqlite_migrations" VALUES(5,'wellworn','what_needs_a_person','2027-01-04 15:30:41.475848+00:00');
INSERT INTO "_sqlite_migrations" VALUES(6,'wellworn','what_may_run_unapproved','2027-01-04 15:30:41.478612+00:00');
INSERT INTO "_sqlite_migrations" VALUES(7,'wellworn','searches_that_found_no_repair','2027-01-04 15:30:41.479959+00:00');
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
INSERT INTO "changes" VALUES(1,1,'2027-01-04T15:30:41+00:00',NULL,'candidate','user','given to the gate','["send-mail.yaml"]');
INSERT INTO "changes" VALUES(2,1,'2027-01-04T15:30:46+00:00','candidate','validated','gate','passed the gate','["run 893aad70dc3b with its values: succeeded, proof: fresh page", "with `click button \"Send\"` faked, the proof failed: The write was sent and the site answered 303, but there is 1 of row with \"ana@example.com\" at \"To\" with Subject Lunch, and 1 before."]');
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
INSERT INTO "evidence" VALUES('893aad70dc3b',1,'2027-01-04T15:30:44+00:00','proved',1);
INSERT INTO "evidence" VALUES('d937361625ca',1,'2027-01-04T15:30:50+00:00','proved',0);
INSERT INTO "evidence" VALUES('85b9a381786a',1,'2027-01-04T15:31:21+00:00','proved',0);
INSERT INTO "evidence" VALUES('c207af15e81a',1,'2027-01-04T15:31:22+00:00','proved',0);
INSERT INTO "evidence" VALUES('e42164ccf0db',1,'2027-01-04T15:31:23+00:00','proved',0);
INSERT INTO "evidence" VALUES('82b231e8f6bd',1,'2027-01-04T15:31:23+00:00','proved',0);
CREATE TABLE "proposals" (
   "key" TEXT PRIMARY KEY,
   "verdict" TEXT,
   "at" TEXT
);
CREATE TABLE "repairs" (
   "original" TEXT,
   "site" TEXT,
   "digest" TEXT,
   "path" TEXT,
   "standing" TEXT,
   "run" TEXT,
   "at" TEXT,
   PRIMARY KEY ("original", "site", "digest")
);
INSERT INTO "repairs" VALUES('9299b6acd79f0e83f6aa7b471a4b865d','http://127.0.0.1:8025','e05aec84b00f8b630c771b1bd454141a','/srv/mail/moved.repaired.yaml','on trial','7a7a84d39471','2027-01-04T15:31:15+00:00');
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
, "account" TEXT NOT NULL DEFAULT '', "invocation" TEXT, "dismissed" TEXT);
INSERT INTO "runs" VALUES('893aad70dc3b',NULL,'691029df5fe80746ad740065ab53b0c5','send-mail','send-mail.yaml','165aa6e059ac9bb588826cfc5eb17cca','http://127.0.0.1:8025','{"recipient": "ana@example.com", "subject": "Lunch", "message": "See you at noon"}','2027-01-04T15:30:42+00:00','succeeded','{"status":"succeeded","reason":"","cause":null,"matches":null,"retryable":false,"proof":"fresh page","outputs":{},"answer":null,"writes":[{"number":1,"what":"send","request":"POST /compose","state":"proved","response":303,"proof":"fresh page","proof_failed":false}],"unproved":["message"],"branches":[],"items_done_before":0,"downloads":[],"healed":[],"blocked":[],"at_most_once":true,"way":"browser","why_browser":null,"fallback_required":false,"handed_over":null,"model_calls":0,"model_tokens":0,"candidate":null,"needs_approval":[],"repair":null,"workflow":"send-mail","run":"893aad70dc3b","line":null,"column":null,"page":null,"seconds":1.95,"steps":[{"line":22,"step":"open /compose","started":0.00013107700215186924,"seconds":0.12389065599927562,"outcome":"done"},{"line":17,"step":"fill textbox \"Username\" with demo","started":0.2556296660004591,"seconds":0.07987205099925632,"outcome":"done"},{"line":18,"step":"fill textbox \"Password\" with …","started":0.335941247001756,"seconds":0.054620884999167174,"outcome":"done"},{"line":19,"step":"click button \"Log in\"","started":0.39097021400084486,"seconds":0.0782139510010893,"outcome":"done"},{"line":23,"step":"fill textbox \"To\" with ana@example.com","started":0.6739684450003551,"seconds":0.14980186200045864,"outcome":"done"},{"line":25,"step":"fill textbox \"Subject\" with Lunch","started":0.824161243999697,"seconds":0.11442330100180698,"outcome":"done"},{"line":27,"step":"fill textbox \"Message\" with See you at noon","started":0.9389588670019293,"seconds":0.11165152799731004,"outcome":"done"},{"line":29,"step":"click button \"Send\"","started":1.0510425140018924,"seconds":0.3954933749992051,"outcome":"done"}]}','','{"folder": "/srv/mail", "command": "", "arguments": [], "flags": {}, "constants": [], "is_trial": true}',NULL);
INSERT INTO "runs" VALUES('d937361625ca','proved','481ed3cee96fcddb97fa5a263067aa5b','send-mail','/srv/mail/home/workflows/send-mail/v1.yaml','165aa6e059ac9bb588826cfc5eb17cca','http://127.0.0.1:8025','{"recipient": "bo@example.com", "subject": "Q3", "message": "Hello"}','2027-01-04T15:30:48+00:00','succeeded','{"status":"succeeded","reason":"","cause":null,"matches":null,"retryable":false,"proof":"fresh page","outputs":{},"answer":null,"writes":[{"number":1,"what":"send","request":"POST /compose","state":"proved","response":303,"proof":"fresh page","proof_failed":false}],"unproved":["message"],"branches":[],"items_done_before":0,"downloads":[],"healed":[],"blocked":[],"at_most_once":true,"way":"browser","why_browser":null,"fallback_required":false,"handed_over":null,"model_calls":0,"model_tokens":0,"candidate":null,"needs_approval":[],"repair":null,"workflow":"send-mail","run":"d937361625ca","line":null,"column":null,"page":null,"seconds":1.727,"steps":[{"line":22,"step":"open /compose","started":0.00012264399993000552,"seconds":0.06346881600256893,"outcome":"done"},{"line":23,"step":"fill textbox \"To\" with bo@example.com","started":0.22717093900064356,"seconds":0.08247604099960881,"outcome":"done"},{"line":25,"step":"fill textbox \"Subject\" with Q3","started":0.3101643369991507,"seconds":0.07308697200278402,"outcome":"done"},{"line":27,"step":"fill textbox \"Message\" with Hello","started":0.383692241000972,"seconds":0.08862050600146176,"outcome":"done"},{"line":29,"step":"click button \"Send\"","started":0.47272485600115033,"seconds":0.6250791210004536,"outcome":"done"}]}','','{"folder": "/srv/mail", "command": "run", "arguments": ["send-mail"], "flags": {"--key": ["proved"]}, "constants": ["recipient", "subject", "message"], "is_trial": false}',NULL);
INSERT INTO "runs" VALUES('0d76da70da97','in-doubt','aa84f84420653bcde228d3b52fae7ffb','other','other.yaml','87768f480fe75f333a7c04ac5ac947f4','http://127.0.0.1:8025','{"recipient": "bo@example.com", "subject": "Q3", "message": "Hello"}','2027-01-04T15:30:51+00:00','uncertain','{"status":"uncertain","reason":"The write was sent and the site answered 303, but there is 1 of row with \"bo@example.com\" at \"To\" with Subject Q3, and 1 before.","cause":"unproved","matches":null,"retryable":false,"proof":null,"outputs":{},"answer":null,"writes":[{"number":1,"what":"send","request":"POST /compose","state":"sent","response":303,"proof":null,"proof_failed":true}],"unproved":["message"],"branches":[],"items_done_before":0,"downloads":[],"healed":[],"blocked":[],"at_most_once":true,"way":"browser","why_browser":null,"fallback_required":false,"handed_over":null,"model_calls":0,"model_tokens":0,"candidate":null,"needs_approval":[],"repair":null,"workflow":"other","run":"0d76da70da97","line":29,"column":5,"page":"http://127.0.0.1:8025/sent","seconds":4.932,"steps":[{"line":22,"step":"open /compose","started":0.00011498299863887951,"seconds":0.05981395200069528,"outcome":"done"},{"line":23,"step":"fill textbox \"To\" with bo@example.com","started":0.22347931599870208,"seconds":0.17708629600019776,"outcome":"done"},{"line":25,"step":"fill textbox \"Subject\" with Q3","started":0.4010285570002452,"seconds":0.1780832170006761,"outcome":"done"},{"line":27,"step":"fill textbox \"Message\" with Hello","started":0.5795365419980953,"seconds":0.07966273599959095,"outcome":"done"},{"line":29,"step":"click button \"Send\"","started":0.6595783579978161,"seconds":3.6169907650000823,"outcome":"stopped"}]}','','{"folder": "/srv/mail", "command": "run", "arguments": ["other.yaml"], "flags": {"--key": ["in-doubt"], "--timeout": ["3.0"]}, "constants": ["recipient", "subject", "message"], "is_trial": false}',NULL);
INSERT INTO "runs" VALUES('89eca6118c68','half','befe96b3fbe51119ffbaf3bab664acc3','twice','twice.yaml','fccc80370072e6f6330c94dc3a78e5c8','http://127.0.0.1:8025','{"recipient": "bo@example.com", "subject": "Q3", "message": "Hello"}','2027-01-04T15:30:56+00:00','partial','{"status":"partial","reason":"The site refused the write with 422: The server refused this change. Nothing was saved.","cause":"refused","matches":null,"retryable":false,"proof":null,"outputs":{},"answer":null,"writes":[{"number":1,"what":"send","request":"POST /compose","state":"proved","response":303,"proof":"fresh page","proof_failed":false},{"number":2,"what":"send","request":"POST /compose","state":"refused","response":422,"proof":null,"proof_failed":false}],"unproved":["message"],"branches":[],"items_done_before":0,"downloads":[],"healed":[],"blocked":[],"at_most_once":true,"way":"browser","why_browser":null,"fallback_required":false,"handed_over":null,"model_calls":0,"model_tokens":0,"candidate":null,"needs_approval":[],"repair":null,"workflow":"twice","run":"89eca6118c68","line":50,"column":5,"page":"http://127.0.0.1:8025/compose","seconds":6.973,"steps":[{"line":22,"step":"open /compose","started":0.00015053600145620294,"seconds":0.08796981900013634,"outcome":"done"},{"line":23,"step":"fill textbox \"To\" with bo@example.com","started":0.36637781800163793,"seconds":0.2768321219991776,"outcome":"done"},{"line":25,"step":"fill textbox \"Subject\" with Q3","started":0.6436449530010577,"seconds":0.1751890320010716,"outcome":"done"},{"line":27,"step":"fill textbox \"Message\" with Hello","started":0.8192760890015052,"seconds":0.11731934799900046,"outcome":"done"},{"line":29,"step":"click button \"Send\"","started":0.9369945870021184,"seconds":1.0955710540001746,"outcome":"done"},{"line":43,"step":"open /compose","started":2.033035797001503,"seconds":0.045017765998636605,"outcome":"done"},{"line":44,"step":"fill textbox \"To\" with bo@example.com","started":2.078448546002619,"seconds":0.25087689999782015,"outcome":"done"},{"line":46,"step":"fill textbox \"Subject\" with Re Q3","started":2.3297127670011832,"seconds":0.09843090700087487,"outcome":"done"},{"line":48,"step":"fill textbox \"Message\" with Hello","started":2.4285444560009637,"seconds":0.07966509900143137,"outcome":"done"},{"line":50,"step":"click button \"Send\"","started":2.5085812830002396,"seconds":3.6814202290006506,"outcome":"stopped"}]}','','{"folder": "/srv/mail", "command": "run", "arguments": ["twice.yaml"], "flags": {"--key": ["half"], "--timeout": ["3.0"]}, "constants": ["recipient", "subject", "message"], "is_trial": false}',NULL);
INSERT INTO "runs" VALUES('7a7a84d39471','repaired','ff4a5dcafac43081a9468f5728b33d6b','moved','moved.yaml','9299b6acd79f0e83f6aa7b471a4b865d','http://127.0.0.1:8025','{"recipient": "bo@example.com", "subject": "Q3", "message": "Hello"}','2027-01-04T15:31:05+00:00','succeeded','{"status":"succeeded","reason":"","cause":null,"matches":null,"retryable":false,"proof":"fresh page","outputs":{},"answer":null,"writes":[{"number":1,"what":"send","request":"POST /compose","state":"proved","response":303,"proof":"fresh page","proof_failed":false}],"unproved":["message"],"branches":[],"items_done_before":0,"downloads":[],"healed":[],"blocked":[],"at_most_once":true,"way":"browser","why_browser":null,"fallback_required":false,"handed_over":"Found no button \"Send\". Nearest: link \"Sent\", link \"Compose\", link \"Inbox\".","model_calls":2,"model_tokens":5012,"candidate":"moved.repaired.yaml","needs_approval":[],"repair":null,"workflow":"moved","run":"7a7a84d39471","line":null,"column":null,"page":null,"seconds":9.755,"steps":[{"line":22,"step":"open /compose","started":0.0001258490010513924,"seconds":0.15559973799827276,"outcome":"done"},{"line":23,"step":"fill textbox \"To\" with bo@example.com","started":0.4217570520013396,"seconds":0.13764716199875693,"outcome":"done"},{"line":25,"step":"fill textbox \"Subject\" with Q3","started":0.5598490520023915,"seconds":0.3206146729971806,"outcome":"done"},{"line":27,"step":"fill textbox \"Message\" with Hello","started":0.8809174160014663,"seconds":0.13743004600109998,"outcome":"done"},{"line":29,"step":"click button \"Send\"","started":1.0188063210007385,"seconds":3.1725999580012285,"outcome":"stopped"}]}','','{"folder": "/srv/mail", "command": "run", "arguments": ["moved.yaml"], "flags": {"--key": ["repaired"], "--timeout": ["3.0"]}, "constants": ["recipient", "subject", "message"], "is_trial": false}',NULL);
INSERT INTO "runs" VALUES('85b9a381786a','rows.results.csv-2e0d6bba#d37a31e7080ed9267ba9f750d4abb232-1','f8efe662ff91b1fea959a3db984153b3','send-mail','send-mail.yaml','165aa6e059ac9bb588826cfc5eb17cca','http://127.0.0.1:8025','{"recipient": "bo@example.com", "subject": "a", "message": "Hi"}','2027-01-04T15:31:18+00:00','succeeded','{"status":"succeeded","reason":"","cause":null,"matches":null,"retryable":false,"proof":"fresh page","outputs":{},"answer":null,"writes":[{"number":1,"what":"send","request":"POST /compose","state":"proved","response":303,"proof":"fresh page","proof_failed":false}],"unproved":["message"],"branches":[],"items_done_before":0,"downloads":[],"healed":[],"blocked":[],"at_most_once":true,"way":"browser","why_browser":"It is not earned yet: 0 of 3 different rows have matched.","fallback_required":false,"handed_over":null,"model_calls":0,"model_tokens":0,"candidate":null,"needs_approval":[],"repair":null,"workflow":"send-mail","run":"85b9a381786a","line":null,"column":null,"page":null,"seconds":3.627,"steps":[{"line":22,"step":"open /compose","started":0.004928180002025329,"seconds":0.04774886700033676,"outcome":"done"},{"line":23,"step":"fill textbox \"To\" with bo@example.com","started":0.30793783900298877,"seconds":0.18615335499998764,"outcome":"done"},{"line":25,"step":"fill textbox \"Subject\" with a","started":0.5948829959997965,"seconds":0.12725678000060725,"outcome":"done"},{"line":27,"step":"fill textbox \"Message\" with Hi","started":0.7726550059996953,"seconds":0.18983399200078566,"outcome":"done"},{"line":29,"step":"click button \"Send\"","started":1.0026569710025797,"seconds":0.6621461139984604,"outcome":"done"}]}','','{"folder": "/srv/mail", "command": "batch", "arguments": ["send-mail.yaml", "rows.csv"], "flags": {"--direct": []}, "constants": [], "is_trial": false}',NULL);
INSERT INTO "runs" VALUES('c207af15e81a','rows.results.csv-2e0d6bba#3cd90a28c5ec0b4ed424f0582a287dab-1','ac609e88983dfaa9036eabcca37f96e1','send-mail','send-mail.yaml','165aa6e059ac9bb588826cfc5eb17cca','http://127.0.0.1:8025','{"recipient": "bo@example.com", "subject": "b", "message": "Hi"}','2027-01-04T15:31:21+00:00','succeeded','{"status":"succeeded","reason":"","cause":null,"matches":null,"retryable":false,"proof":"fresh page","outputs":{},"answer":null,"writes":[{"number":1,"what":"send","request":"POST /compose","state":"proved","response":303,"proof":"fresh page","proof_failed":false}],"unproved":["message"],"branches":[],"items_done_before":0,"downloads":[],"healed":[],"blocked":[],"at_most_once":true,"way":"browser","why_browser":"It is not earned yet: 1 of 3 different rows have matched.","fallback_required":false,"handed_over":null,"model_calls":0,"model_tokens":0,"candidate":null,"needs_approval":[],"repair":null,"workflow":"send-mail","run":"c207af15e81a","line":null,"column":null,"page":null,"seconds":1.22,"steps":[{"line":22,"step":"open /compose","started":0.0040944780012068804,"seconds":0.07408305799981463,"outcome":"done"},{"line":23,"step":"fill textbox \"To\" with bo@example.com","started":0.28678843200032134,"seconds":0.1059053299977677,"outcome":"done"},{"line":25,"step":"fill textbox \"Subject\" with b","started":0.41361547699852963,"seconds":0.0778448759992898,"outcome":"done"},{"line":27,"step":"fill textbox \"Message\" with Hi","started":0.5277699930011295,"seconds":0.05778343399651931,"outcome":"done"},{"line":29,"step":"click button \"Send\"","started":0.5942640459979884,"seconds":0.5154816419999406,"outcome":"done"}]}','','{"folder": "/srv/mail", "command": "batch", "arguments": ["send-mail.yaml", "rows.csv"], "flags": {"--direct": []}, "constants": [], "is_trial": false}',NULL);
INSERT INTO "runs" VALUES('e42164ccf0db','rows.results.csv-2e0d6bba#482b74909f08cf464a22b90290949436-1','31475852db6c80f376ceca76a91f4524','send-mail','send-mail.yaml','165aa6e059ac9bb588826cfc5eb17cca','http://127.0.0.1:8025','{"recipient": "bo@example.com", "subject": "c", "message": "Hi"}','2027-01-04T15:31:22+00:00','succeeded','{"status":"succeeded","reason":"","cause":null,"matches":null,"retryable":false,"proof":"fresh page","outputs":{},"answer":null,"writes":[{"number":1,"what":"send","request":"POST /compose","state":"proved","response":303,"proof":"fresh page","proof_failed":false}],"unproved":["message"],"branches":[],"items_done_before":0,"downloads":[],"healed":[],"blocked":[],"at_most_once":true,"way":"browser","why_browser":"It is not earned yet: 2 of 3 different rows have matched.","fallback_required":false,"handed_over":null,"model_calls":0,"model_tokens":0,"candidate":null,"needs_approval":[],"repair":null,"workflow":"send-mail","run":"e42164ccf0db","line":null,"column":null,"page":null,"seconds":0.962,"steps":[{"line":22,"step":"open /compose","started":0.0046408380003413185,"seconds":0.08666721400004462,"outcome":"done"},{"line":23,"step":"fill textbox \"To\" with bo@example.com","started":0.23215646999960882,"seconds":0.11654426500172121,"outcome":"done"},{"line":25,"step":"fill textbox \"Subject\" with c","started":0.3727387489998364,"seconds":0.05185279800207354,"outcome":"done"},{"line":27,"step":"fill textbox \"Message\" with Hi","started":0.4455820050025068,"seconds":0.06001743799788528,"outcome":"done"},{"line":29,"step":"click button \"Send\"","started":0.5309303479989467,"seconds":0.37597169300352107,"outcome":"done"}]}','','{"folder": "/srv/mail", "command": "batch", "arguments": ["send-mail.yaml", "rows.csv"], "flags": {"--direct": []}, "constants": [], "is_trial": false}',NULL);
INSERT INTO "runs" VALUES('82b231e8f6bd','rows.results.csv-2e0d6bba#cbb91e84eb6e4022ac99fbc28d868966-1','4279f0dc992e5ba5ac9785a25ef357ec','send-mail','send-mail.yaml','165aa6e059ac9bb588826cfc5eb17cca','http://127.0.0.1:8025','{"recipient": "bo@example.com", "subject": "d", "message": "Hi"}','2027-01-04T15:31:23+00:00','succeeded','{"status":"succeeded","reason":"","cause":null,"matches":null,"retryable":false,"proof":"fresh page","outputs":{},"answer":null,"writes":[{"number":1,"what":"send","request":"POST /compose","state":"proved","response":303,"proof":"fresh page","proof_failed":false}],"unproved":["message"],"branches":[],"items_done_before":0,"downloads":[],"healed":[],"blocked":[],"at_most_once":true,"way":"direct","why_browser":null,"fallback_required":false,"handed_over":null,"model_calls":0,"model_tokens":0,"candidate":null,"needs_approval":[],"repair":null,"workflow":"send-mail","run":"82b231e8f6bd","line":null,"column":null,"page":null,"seconds":0.033,"steps":[{"line":22,"step":"open /compose","started":0.00003290899985586293,"seconds":0.00337990500338492,"outcome":"done"},{"line":23,"step":"fill textbox \"To\" with bo@example.com","started":0.004371384002297418,"seconds":0.00022692999846185558,"outcome":"done"},{"line":25,"step":"fill textbox \"Subject\" with d","started":0.004611614000168629,"seconds":0.00011259900202276185,"outcome":"done"},{"line":27,"step":"fill textbox \"Message\" with Hi","started":0.004731635002826806,"seconds":0.00009810699702939019,"outcome":"done"},{"line":29,"step":"click button \"Send\"","started":0.0048369730029662605,"seconds":0.026771287997689797,"outcome":"done"}]}','','{"folder": "/srv/mail", "command": "batch", "arguments": ["send-mail.yaml", "rows.csv"], "flags": {"--direct": []}, "constants": [], "is_trial": false}',NULL);
CREATE TABLE "sightings" (
   "site" TEXT,
   "kind" TEXT,
   "subject" TEXT,
   "fact" TEXT,
   "workflow" TEXT,
   "run" TEXT,
   "at" TEXT
);
INSERT INTO "sightings" VALUES('http://127.0.0.1:8025','start','send-mail','/compose','send-mail','893aad70dc3b','2027-01-04T15:30:44+00:00');
CREATE TABLE "vain_searches" (
   "digest" TEXT,
   "site" TEXT,
   "at" TEXT,
   PRIMARY KEY ("digest", "site")
);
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
INSERT INTO "versions" VALUES(1,1,1,NULL,0,'send-mail','165aa6e059ac9bb588826cfc5eb17cca','validated','http://127.0.0.1:8025','http://127.0.0.1:8025','Send ${recipient} a mail with the subject ${subject} that says ${message}','{"recipient": {"shape": "email", "is_list": false, "choices": [], "example": "ana@example.com"}, "subject": {"shape": "text", "is_list": false, "choices": [], "example": "Lunch"}, "message": {"shape": "speech", "is_list": false, "choices": [], "example": "See you at noon"}}','user','2027-01-04T15:30:41+00:00');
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
INSERT INTO "workflows" VALUES('165aa6e059ac9bb588826cfc5eb17cca','wellworn: 3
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
  inside: text "demo"
  steps:
    - {fill: textbox "Username", with: demo}
    - {fill: textbox "Password", with: ''${password}''}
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
      others: empty
    confirmed_by: Message sent

final:
  - load: /sent
    one_more: row with "${recipient}" at "To"
    has: {Subject: ''${subject}''}
    next: any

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
INSERT INTO "workflows" VALUES('87768f480fe75f333a7c04ac5ac947f4','wellworn: 3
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
  inside: text "demo"
  steps:
    - {fill: textbox "Username", with: demo}
    - {fill: textbox "Password", with: ''${password}''}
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
      others: empty
    confirmed_by: Message sent

final:
  - load: /sent
    one_more: row with "${recipient}" at "To"
    has: {Subject: ''${subject}''}
    next: any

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
INSERT INTO "workflows" VALUES('fccc80370072e6f6330c94dc3a78e5c8','wellworn: 3
name: twice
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
  inside: text "demo"
  steps:
    - {fill: textbox "Username", with: demo}
    - {fill: textbox "Password", with: ''${password}''}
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
      others: empty
    proof:
      - load: /sent
        one_more: row with "${recipient}" at "To"
        has: {Subject: ''${subject}''}
        next: any
    confirmed_by: Message sent
  - open: /compose
  - fill: textbox "To"
    with: ${recipient}
  - fill: textbox "Subject"
    with: Re ${subject}
  - fill: textbox "Message"
    with: ${message}
  - click: button "Send"
    irreversible: send
    recheck: [textbox "To", textbox "Subject", textbox "Message"]
    sends:
      request: POST /compose
      fields: {to: ''${recipient}'', subject: ''Re ${subject}'', body: ''${message}''}
      free: [csrf]
      others: empty
    confirmed_by: Message sent

final:
  - load: /sent
    one_more: row with "${recipient}" at "To"
    has: {Subject: ''Re ${subject}''}
    next: any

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
INSERT INTO "workflows" VALUES('9299b6acd79f0e83f6aa7b471a4b865d','wellworn: 3
name: moved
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
  inside: text "demo"
  steps:
    - {fill: textbox "Username", with: demo}
    - {fill: textbox "Password", with: ''${password}''}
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
      others: empty
    confirmed_by: Message sent

final:
  - load: /sent
    one_more: row with "${recipient}" at "To"
    has: {Subject: ''${subject}''}
    next: any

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
INSERT INTO "writes" VALUES('893aad70dc3b',1,'663b742bfc1434038db63f5b2bd88eb8','proved','{"number":1,"what":"send","request":"POST /compose","state":"proved","response":303,"proof":"fresh page","proof_failed":false,"version":2,"write":"POST /compose","claim":"663b742bfc1434038db63f5b2bd88eb8","baseline":[0],"is_baseline_of_html":false,"list_total":null,"page":"http://127.0.0.1:8025/compose","created":null,"values":{"recipient":"ana@example.com","subject":"Lunch"},"ids":{},"is_last_round":true,"ends_task":true,"at_most_once":true,"loop_item":null,"bookmark":null,"seals":{},"caveat":"","moved_proofs":[]}');
INSERT INTO "writes" VALUES('d937361625ca',1,'dfd35cb3412cf165f0177ff73ed0c0ac','proved','{"number":1,"what":"send","request":"POST /compose","state":"proved","response":303,"proof":"fresh page","proof_failed":false,"version":2,"write":"POST /compose","claim":"dfd35cb3412cf165f0177ff73ed0c0ac","baseline":[0],"is_baseline_of_html":false,"list_total":null,"page":"http://127.0.0.1:8025/compose","created":null,"values":{"recipient":"bo@example.com","subject":"Q3"},"ids":{},"is_last_round":true,"ends_task":true,"at_most_once":true,"loop_item":null,"bookmark":null,"seals":{},"caveat":"","moved_proofs":[]}');
INSERT INTO "writes" VALUES('0d76da70da97',1,'dfd35cb3412cf165f0177ff73ed0c0ac','sent','{"number":1,"what":"send","request":"POST /compose","state":"sent","response":303,"proof":null,"proof_failed":true,"version":2,"write":"POST /compose","claim":"dfd35cb3412cf165f0177ff73ed0c0ac","baseline":[1],"is_baseline_of_html":false,"list_total":null,"page":"http://127.0.0.1:8025/compose","created":null,"values":{"recipient":"bo@example.com","subject":"Q3"},"ids":{},"is_last_round":true,"ends_task":true,"at_most_once":true,"loop_item":null,"bookmark":null,"seals":{},"caveat":"","moved_proofs":[]}');
INSERT INTO "writes" VALUES('89eca6118c68',1,'dfd35cb3412cf165f0177ff73ed0c0ac','proved','{"number":1,"what":"send","request":"POST /compose","state":"proved","response":303,"proof":"fresh page","proof_failed":false,"version":2,"write":"POST /compose","claim":"dfd35cb3412cf165f0177ff73ed0c0ac","baseline":[1],"is_baseline_of_html":false,"list_total":null,"page":"http://127.0.0.1:8025/compose","created":null,"values":{"recipient":"bo@example.com","subject":"Q3"},"ids":{},"is_last_round":true,"ends_task":false,"at_most_once":true,"loop_item":null,"bookmark":{"rounds":[],"values":{},"ids":{},"url":null,"shown":{}},"seals":{},"caveat":"","moved_proofs":[]}');
INSERT INTO "writes" VALUES('89eca6118c68',2,'f5fe890411c5cafe1206418867ce0939','refused','{"number":2,"what":"send","request":"POST /compose","state":"refused","response":422,"proof":null,"proof_failed":false,"version":2,"write":"POST /compose (2)","claim":"f5fe890411c5cafe1206418867ce0939","baseline":[0],"is_baseline_of_html":false,"list_total":null,"page":"http://127.0.0.1:8025/compose","created":null,"values":{"recipient":"bo@example.com","subject":"Q3"},"ids":{},"is_last_round":true,"ends_task":true,"at_most_once":true,"loop_item":null,"bookmark":null,"seals":{},"caveat":"","moved_proofs":[]}');
INSERT INTO "writes" VALUES('7a7a84d39471',1,'dfd35cb3412cf165f0177ff73ed0c0ac','proved','{"number":1,"what":"send","request":"POST /compose","state":"proved","response":303,"proof":"fresh page","proof_failed":false,"version":2,"write":"POST /compose","claim":"dfd35cb3412cf165f0177ff73ed0c0ac","baseline":[2],"is_baseline_of_html":false,"list_total":null,"page":"http://127.0.0.1:8025/compose/review?to=bo%40example.com&subject=Q3&body=Hello","created":null,"values":{"recipient":"bo@example.com","subject":"Q3"},"ids":{},"is_last_round":true,"ends_task":true,"at_most_once":true,"loop_item":null,"bookmark":null,"seals":{},"caveat":"","moved_proofs":[]}');
INSERT INTO "writes" VALUES('85b9a381786a',1,'4cffa98f20eb97e49cab0427fac3d339','proved','{"number":1,"what":"send","request":"POST /compose","state":"proved","response":303,"proof":"fresh page","proof_failed":false,"version":2,"write":"POST /compose","claim":"4cffa98f20eb97e49cab0427fac3d339","baseline":[0],"is_baseline_of_html":false,"list_total":null,"page":"http://127.0.0.1:8025/compose","created":null,"values":{"recipient":"bo@example.com","subject":"a"},"ids":{},"is_last_round":true,"ends_task":true,"at_most_once":true,"loop_item":null,"bookmark":null,"seals":{},"caveat":"","moved_proofs":[]}');
INSERT INTO "writes" VALUES('c207af15e81a',1,'7499539807f482db8b82a8b74d936b69','proved','{"number":1,"what":"send","request":"POST /compose","state":"proved","response":303,"proof":"fresh page","proof_failed":false,"version":2,"write":"POST /compose","claim":"7499539807f482db8b82a8b74d936b69","baseline":[0],"is_baseline_of_html":false,"list_total":null,"page":"http://127.0.0.1:8025/compose","created":null,"values":{"recipient":"bo@example.com","subject":"b"},"ids":{},"is_last_round":true,"ends_task":true,"at_most_once":true,"loop_item":null,"bookmark":null,"seals":{},"caveat":"","moved_proofs":[]}');
INSERT INTO "writes" VALUES('e42164ccf0db',1,'eae19f1b9fdb1c4601593fd09e8e8af4','proved','{"number":1,"what":"send","request":"POST /compose","state":"proved","response":303,"proof":"fresh page","proof_failed":false,"version":2,"write":"POST /compose","claim":"eae19f1b9fdb1c4601593fd09e8e8af4","baseline":[0],"is_baseline_of_html":false,"list_total":null,"page":"http://127.0.0.1:8025/compose","created":null,"values":{"recipient":"bo@example.com","subject":"c"},"ids":{},"is_last_round":true,"ends_task":true,"at_most_once":true,"loop_item":null,"bookmark":null,"seals":{},"caveat":"","moved_proofs":[]}');
INSERT INTO "writes" VALUES('82b231e8f6bd',1,'f88cb119fd7848c03fb938bb6cc6e7c5','proved','{"number":1,"what":"send","request":"POST /compose","state":"proved","response":303,"proof":"fresh page","proof_failed":false,"version":2,"write":"POST /compose","claim":"f88cb119fd7848c03fb938bb6cc6e7c5","baseline":[0],"is_baseline_of_html":false,"list_total":null,"page":"http://127.0.0.1:8025/compose","created":null,"values":{"recipient":"bo@example.com","subject":"d"},"ids":{},"is_last_round":true,"ends_task":true,"at_most_once":true,"loop_item":null,"bookmark":null,"seals":{},"caveat":"","moved_proofs":[]}');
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
CREATE INDEX "idx_runs_status"
    ON "runs" ("status");
CREATE INDEX "idx_runs_request"
    ON "runs" ("request");
CREATE INDEX "idx_runs_started_status"
    ON "runs" ("started", "status");
CREATE INDEX "idx_runs_workflow_site_account"
    ON "runs" ("workflow", "site", "account");
CREATE INDEX "idx_repairs_digest"
    ON "repairs" ("digest");
COMMIT;
