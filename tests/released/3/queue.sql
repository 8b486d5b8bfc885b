SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA wellworn;
CREATE TYPE wellworn.procrastinate_job_event_type AS ENUM (
    'deferred',
    'started',
    'deferred_for_retry',
    'failed',
    'succeeded',
    'cancelled',
    'abort_requested',
    'aborted',
    'scheduled',
    'retried'
);
CREATE TYPE wellworn.procrastinate_job_status AS ENUM (
    'todo',
    'doing',
    'succeeded',
    'failed',
    'cancelled',
    'aborting',
    'aborted'
);
CREATE TYPE wellworn.procrastinate_job_to_defer_v1 AS (
	queue_name character varying,
	task_name character varying,
	priority integer,
	lock text,
	queueing_lock text,
	args jsonb,
	scheduled_at timestamp with time zone
);
CREATE FUNCTION wellworn.procrastinate_cancel_job_v1(job_id bigint, abort boolean, delete_job boolean) RETURNS bigint
    LANGUAGE plpgsql
    AS $$
DECLARE
    _job_id bigint;
BEGIN
    IF delete_job THEN
        DELETE FROM procrastinate_jobs
        WHERE id = job_id AND status = 'todo'
        RETURNING id INTO _job_id;
    END IF;
    IF _job_id IS NULL THEN
        IF abort THEN
            UPDATE procrastinate_jobs
            SET abort_requested = true,
                status = CASE status
                    WHEN 'todo' THEN 'cancelled'::procrastinate_job_status ELSE status
                END
            WHERE id = job_id AND status IN ('todo', 'doing')
            RETURNING id INTO _job_id;
        ELSE
            UPDATE procrastinate_jobs
            SET status = 'cancelled'::procrastinate_job_status
            WHERE id = job_id AND status = 'todo'
            RETURNING id INTO _job_id;
        END IF;
    END IF;
    RETURN _job_id;
END;
$$;
CREATE FUNCTION wellworn.procrastinate_defer_jobs_v1(jobs wellworn.procrastinate_job_to_defer_v1[]) RETURNS bigint[]
    LANGUAGE plpgsql
    AS $$
DECLARE
    job_ids bigint[];
BEGIN
    WITH inserted_jobs AS (
        INSERT INTO procrastinate_jobs (queue_name, task_name, priority, lock, queueing_lock, args, scheduled_at)
        SELECT (job).queue_name,
               (job).task_name,
               (job).priority,
               (job).lock,
               (job).queueing_lock,
               (job).args,
               (job).scheduled_at
        FROM unnest(jobs) AS job
        RETURNING id
    )
    SELECT array_agg(id) FROM inserted_jobs INTO job_ids;
    RETURN job_ids;
END;
$$;
CREATE FUNCTION wellworn.procrastinate_defer_periodic_job_v2(_queue_name character varying, _lock character varying, _queueing_lock character varying, _task_name character varying, _priority integer, _periodic_id character varying, _defer_timestamp bigint, _args jsonb) RETURNS bigint
    LANGUAGE plpgsql
    AS $$
DECLARE
	_job_id bigint;
	_defer_id bigint;
BEGIN
    INSERT
        INTO procrastinate_periodic_defers (task_name, periodic_id, defer_timestamp)
        VALUES (_task_name, _periodic_id, _defer_timestamp)
        ON CONFLICT DO NOTHING
        RETURNING id into _defer_id;
    IF _defer_id IS NULL THEN
        RETURN NULL;
    END IF;
    UPDATE procrastinate_periodic_defers
        SET job_id = (
            SELECT COALESCE((
                SELECT unnest(procrastinate_defer_jobs_v1(
                    ARRAY[
                        ROW(
                            _queue_name,
                            _task_name,
                            _priority,
                            _lock,
                            _queueing_lock,
                            _args,
                            NULL::timestamptz
                        )
                    ]::procrastinate_job_to_defer_v1[]
                ))
            ), NULL)
        )
        WHERE id = _defer_id
        RETURNING job_id INTO _job_id;
    DELETE
        FROM procrastinate_periodic_defers
        USING (
            SELECT id
            FROM procrastinate_periodic_defers
            WHERE procrastinate_periodic_defers.task_name = _task_name
            AND procrastinate_periodic_defers.periodic_id = _periodic_id
            AND procrastinate_periodic_defers.defer_timestamp < _defer_timestamp
            ORDER BY id
            FOR UPDATE
        ) to_delete
        WHERE procrastinate_periodic_defers.id = to_delete.id;
    RETURN _job_id;
END;
$$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE wellworn.procrastinate_jobs (
    id bigint NOT NULL,
    queue_name character varying(128) NOT NULL,
    task_name character varying(128) NOT NULL,
    priority integer DEFAULT 0 NOT NULL,
    lock text,
    queueing_lock text,
    args jsonb DEFAULT '{}'::jsonb NOT NULL,
    status wellworn.procrastinate_job_status DEFAULT 'todo'::wellworn.procrastinate_job_status NOT NULL,
    scheduled_at timestamp with time zone,
    attempts integer DEFAULT 0 NOT NULL,
    abort_requested boolean DEFAULT false NOT NULL,
    worker_id bigint,
    CONSTRAINT check_not_todo_abort_requested CHECK ((NOT ((status = 'todo'::wellworn.procrastinate_job_status) AND (abort_requested = true))))
);
CREATE FUNCTION wellworn.procrastinate_fetch_job_v2(target_queue_names character varying[], p_worker_id bigint) RETURNS wellworn.procrastinate_jobs
    LANGUAGE plpgsql
    AS $$
DECLARE
	found_jobs procrastinate_jobs;
BEGIN
    WITH candidate AS (
        SELECT jobs.*
            FROM procrastinate_jobs AS jobs
            WHERE
                -- reject the job if its lock has earlier or higher priority jobs
                NOT EXISTS (
                    SELECT 1
                        FROM procrastinate_jobs AS other_jobs
                        WHERE
                            jobs.lock IS NOT NULL
                            AND other_jobs.lock = jobs.lock
                            AND (
                                -- job with same lock is already running
                                other_jobs.status = 'doing'
                                OR
                                -- job with same lock is waiting and has higher priority (or same priority but was queued first)
                                (
                                    other_jobs.status = 'todo'
                                    AND (
                                        other_jobs.priority > jobs.priority
                                        OR (
                                        other_jobs.priority = jobs.priority
                                        AND other_jobs.id < jobs.id
                                        )
                                    )
                                )
                            )
                )
                AND jobs.status = 'todo'
                AND (target_queue_names IS NULL OR jobs.queue_name = ANY( target_queue_names ))
                AND (jobs.scheduled_at IS NULL OR jobs.scheduled_at <= now())
            ORDER BY jobs.priority DESC, jobs.id ASC LIMIT 1
            FOR UPDATE OF jobs SKIP LOCKED
    )
    UPDATE procrastinate_jobs
        SET status = 'doing', worker_id = p_worker_id
        FROM candidate
        WHERE procrastinate_jobs.id = candidate.id
        RETURNING procrastinate_jobs.* INTO found_jobs;
 RETURN found_jobs;
END;
$$;
CREATE FUNCTION wellworn.procrastinate_finish_job_v1(job_id bigint, end_status wellworn.procrastinate_job_status, delete_job boolean) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    _job_id bigint;
BEGIN
    IF end_status NOT IN ('succeeded', 'failed', 'aborted') THEN
        RAISE 'End status should be either "succeeded", "failed" or "aborted" (job id: %)', job_id;
    END IF;
    IF delete_job THEN
        DELETE FROM procrastinate_jobs
        WHERE id = job_id AND status IN ('todo', 'doing')
        RETURNING id INTO _job_id;
    ELSE
        UPDATE procrastinate_jobs
        SET status = end_status,
            abort_requested = false,
            attempts = CASE status
                WHEN 'doing' THEN attempts + 1 ELSE attempts
            END
        WHERE id = job_id AND status IN ('todo', 'doing')
        RETURNING id INTO _job_id;
    END IF;
    IF _job_id IS NULL THEN
        RAISE 'Job was not found or not in "doing" or "todo" status (job id: %)', job_id;
    END IF;
END;
$$;
CREATE FUNCTION wellworn.procrastinate_notify_queue_abort_job_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
DECLARE
    payload TEXT;
BEGIN
    SELECT json_build_object('type', 'abort_job_requested', 'job_id', NEW.id)::text INTO payload;
	PERFORM pg_notify('procrastinate_queue_v1#' || NEW.queue_name, payload);
	PERFORM pg_notify('procrastinate_any_queue_v1', payload);
	RETURN NEW;
END;
$$;
CREATE FUNCTION wellworn.procrastinate_notify_queue_job_inserted_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
DECLARE
    payload TEXT;
BEGIN
    SELECT json_build_object('type', 'job_inserted', 'job_id', NEW.id)::text INTO payload;
	PERFORM pg_notify('procrastinate_queue_v1#' || NEW.queue_name, payload);
	PERFORM pg_notify('procrastinate_any_queue_v1', payload);
	RETURN NEW;
END;
$$;
CREATE FUNCTION wellworn.procrastinate_prune_stalled_workers_v1(seconds_since_heartbeat double precision) RETURNS TABLE(worker_id bigint)
    LANGUAGE plpgsql
    AS $$
BEGIN
    RETURN QUERY
    DELETE FROM procrastinate_workers
    WHERE last_heartbeat < NOW() - (seconds_since_heartbeat || 'SECOND')::INTERVAL
    RETURNING procrastinate_workers.id;
END;
$$;
CREATE FUNCTION wellworn.procrastinate_register_worker_v1() RETURNS TABLE(worker_id bigint)
    LANGUAGE plpgsql
    AS $$
BEGIN
    RETURN QUERY
    INSERT INTO procrastinate_workers DEFAULT VALUES
    RETURNING procrastinate_workers.id;
END;
$$;
CREATE FUNCTION wellworn.procrastinate_retry_job_v1(job_id bigint, retry_at timestamp with time zone, new_priority integer, new_queue_name character varying, new_lock character varying) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    _job_id bigint;
    _abort_requested boolean;
BEGIN
    SELECT abort_requested FROM procrastinate_jobs
    WHERE id = job_id AND status = 'doing'
    FOR UPDATE
    INTO _abort_requested;
    IF _abort_requested THEN
        UPDATE procrastinate_jobs
        SET status = 'failed'::procrastinate_job_status
        WHERE id = job_id AND status = 'doing'
        RETURNING id INTO _job_id;
    ELSE
        UPDATE procrastinate_jobs
        SET status = 'todo'::procrastinate_job_status,
            attempts = attempts + 1,
            scheduled_at = retry_at,
            priority = COALESCE(new_priority, priority),
            queue_name = COALESCE(new_queue_name, queue_name),
            lock = COALESCE(new_lock, lock)
        WHERE id = job_id AND status = 'doing'
        RETURNING id INTO _job_id;
    END IF;
    IF _job_id IS NULL THEN
        RAISE 'Job was not found or not in "doing" status (job id: %)', job_id;
    END IF;
END;
$$;
CREATE FUNCTION wellworn.procrastinate_retry_job_v2(job_id bigint, retry_at timestamp with time zone, new_priority integer, new_queue_name character varying, new_lock character varying) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    _job_id bigint;
    _abort_requested boolean;
    _current_status procrastinate_job_status;
BEGIN
    SELECT status, abort_requested FROM procrastinate_jobs
    WHERE id = job_id AND status IN ('doing', 'failed')
    FOR UPDATE
    INTO _current_status, _abort_requested;
    IF _current_status = 'doing' AND _abort_requested THEN
        UPDATE procrastinate_jobs
        SET status = 'failed'::procrastinate_job_status
        WHERE id = job_id AND status = 'doing'
        RETURNING id INTO _job_id;
    ELSE
        UPDATE procrastinate_jobs
        SET status = 'todo'::procrastinate_job_status,
            attempts = attempts + 1,
            scheduled_at = retry_at,
            priority = COALESCE(new_priority, priority),
            queue_name = COALESCE(new_queue_name, queue_name),
            lock = COALESCE(new_lock, lock)
        WHERE id = job_id AND status IN ('doing', 'failed')
        RETURNING id INTO _job_id;
    END IF;
    IF _job_id IS NULL THEN
        RAISE 'Job was not found or has an invalid status to retry (job id: %)', job_id;
    END IF;
END;
$$;
CREATE FUNCTION wellworn.procrastinate_trigger_abort_requested_events_procedure_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO procrastinate_events(job_id, type)
        VALUES (NEW.id, 'abort_requested'::procrastinate_job_event_type);
    RETURN NEW;
END;
$$;
CREATE FUNCTION wellworn.procrastinate_trigger_function_scheduled_events_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO procrastinate_events(job_id, type, at)
        VALUES (NEW.id, 'scheduled'::procrastinate_job_event_type, NEW.scheduled_at);
	RETURN NEW;
END;
$$;
CREATE FUNCTION wellworn.procrastinate_trigger_function_status_events_insert_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO procrastinate_events(job_id, type)
        VALUES (NEW.id, 'deferred'::procrastinate_job_event_type);
	RETURN NEW;
END;
$$;
CREATE FUNCTION wellworn.procrastinate_trigger_function_status_events_update_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    WITH t AS (
        SELECT CASE
            WHEN OLD.status = 'todo'::procrastinate_job_status
                AND NEW.status = 'doing'::procrastinate_job_status
                THEN 'started'::procrastinate_job_event_type
            WHEN OLD.status = 'doing'::procrastinate_job_status
                AND NEW.status = 'todo'::procrastinate_job_status
                THEN 'deferred_for_retry'::procrastinate_job_event_type
            WHEN OLD.status = 'doing'::procrastinate_job_status
                AND NEW.status = 'failed'::procrastinate_job_status
                THEN 'failed'::procrastinate_job_event_type
            WHEN OLD.status = 'doing'::procrastinate_job_status
                AND NEW.status = 'succeeded'::procrastinate_job_status
                THEN 'succeeded'::procrastinate_job_event_type
            WHEN OLD.status = 'todo'::procrastinate_job_status
                AND (
                    NEW.status = 'cancelled'::procrastinate_job_status
                    OR NEW.status = 'failed'::procrastinate_job_status
                    OR NEW.status = 'succeeded'::procrastinate_job_status
                )
                THEN 'cancelled'::procrastinate_job_event_type
            WHEN OLD.status = 'doing'::procrastinate_job_status
                AND NEW.status = 'aborted'::procrastinate_job_status
                THEN 'aborted'::procrastinate_job_event_type
            WHEN OLD.status = 'failed'::procrastinate_job_status
                AND NEW.status = 'todo'::procrastinate_job_status
                THEN 'retried'::procrastinate_job_event_type
            ELSE NULL
        END as event_type
    )
    INSERT INTO procrastinate_events(job_id, type)
        SELECT NEW.id, t.event_type
        FROM t
        WHERE t.event_type IS NOT NULL;
	RETURN NEW;
END;
$$;
CREATE FUNCTION wellworn.procrastinate_unlink_periodic_defers_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    UPDATE procrastinate_periodic_defers
    SET job_id = NULL
    WHERE job_id = OLD.id;
    RETURN OLD;
END;
$$;
CREATE FUNCTION wellworn.procrastinate_unregister_worker_v1(worker_id bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    DELETE FROM procrastinate_workers
    WHERE id = worker_id;
END;
$$;
CREATE FUNCTION wellworn.procrastinate_update_heartbeat_v1(worker_id bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    UPDATE procrastinate_workers
    SET last_heartbeat = NOW()
    WHERE id = worker_id;
END;
$$;
CREATE TABLE wellworn.answers (
    ticket text NOT NULL,
    answer text NOT NULL,
    given timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE wellworn.format (
    version integer NOT NULL,
    procrastinate text DEFAULT '03.04.00_50_post_add_retry_failed_job_procedure.sql'::text NOT NULL
);
CREATE TABLE wellworn.procrastinate_events (
    id bigint NOT NULL,
    job_id bigint NOT NULL,
    type wellworn.procrastinate_job_event_type,
    at timestamp with time zone DEFAULT now()
);
CREATE SEQUENCE wellworn.procrastinate_events_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE wellworn.procrastinate_events_id_seq OWNED BY wellworn.procrastinate_events.id;
CREATE SEQUENCE wellworn.procrastinate_jobs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE wellworn.procrastinate_jobs_id_seq OWNED BY wellworn.procrastinate_jobs.id;
CREATE TABLE wellworn.procrastinate_periodic_defers (
    id bigint NOT NULL,
    task_name character varying(128) NOT NULL,
    defer_timestamp bigint,
    job_id bigint,
    periodic_id character varying(128) DEFAULT ''::character varying NOT NULL
);
CREATE SEQUENCE wellworn.procrastinate_periodic_defers_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE wellworn.procrastinate_periodic_defers_id_seq OWNED BY wellworn.procrastinate_periodic_defers.id;
CREATE TABLE wellworn.procrastinate_workers (
    id bigint NOT NULL,
    last_heartbeat timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE wellworn.procrastinate_workers ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME wellworn.procrastinate_workers_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE wellworn.runs (
    id text NOT NULL,
    key text,
    request text NOT NULL,
    workflow text NOT NULL,
    path text NOT NULL,
    digest text NOT NULL,
    site text NOT NULL,
    params text NOT NULL,
    started text NOT NULL,
    status text,
    result text,
    rowid bigint NOT NULL,
    account text DEFAULT ''::text NOT NULL,
    invocation text,
    dismissed text
);
ALTER TABLE wellworn.runs ALTER COLUMN rowid ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME wellworn.runs_rowid_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE wellworn.workflows (
    digest text NOT NULL,
    text text NOT NULL
);
CREATE TABLE wellworn.writes (
    run text NOT NULL,
    number integer NOT NULL,
    claim text NOT NULL,
    state text NOT NULL,
    entry text NOT NULL,
    rowid bigint NOT NULL
);
ALTER TABLE wellworn.writes ALTER COLUMN rowid ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME wellworn.writes_rowid_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
ALTER TABLE ONLY wellworn.procrastinate_events ALTER COLUMN id SET DEFAULT nextval('wellworn.procrastinate_events_id_seq'::regclass);
ALTER TABLE ONLY wellworn.procrastinate_jobs ALTER COLUMN id SET DEFAULT nextval('wellworn.procrastinate_jobs_id_seq'::regclass);
ALTER TABLE ONLY wellworn.procrastinate_periodic_defers ALTER COLUMN id SET DEFAULT nextval('wellworn.procrastinate_periodic_defers_id_seq'::regclass);
INSERT INTO wellworn.answers VALUES ('922acdee8f4a4d7bba0415d1c9267bd4', '{"result":{"status":"succeeded","reason":"","cause":null,"matches":null,"retryable":false,"proof":"fresh page","outputs":{},"answer":null,"writes":[{"number":1,"what":"send","request":"POST /compose","state":"proved","response":303,"proof":"fresh page","proof_failed":false}],"unproved":["message"],"branches":[],"items_done_before":0,"downloads":[],"healed":[],"blocked":[],"at_most_once":true,"way":"browser","why_browser":null,"fallback_required":false,"handed_over":null,"model_calls":0,"model_tokens":0,"candidate":null,"needs_approval":[],"repair":null,"workflow":"send-mail","run":"1fcb6f04d2a7","line":null,"column":null,"page":null,"seconds":2.15,"steps":[{"line":22,"step":"open /compose","started":0.07131938800011994,"seconds":0.0506476289992861,"outcome":"done"},{"line":23,"step":"fill textbox \"To\" with bo@example.com","started":0.3479622359991481,"seconds":0.19011315099851345,"outcome":"done"},{"line":25,"step":"fill textbox \"Subject\" with x","started":0.538168566999957,"seconds":0.15600327399806702,"outcome":"done"},{"line":27,"step":"fill textbox \"Message\" with Hi","started":0.6942639490007423,"seconds":0.10448336499757716,"outcome":"done"},{"line":29,"step":"click button \"Send\"","started":0.7988184210007603,"seconds":0.8313476939983957,"outcome":"done"}],"summary":"send-mail succeeded (proof: fresh page), run 1fcb6f04d2a7"},"error":""}', '2027-01-04 15:31:29.546313+00');
INSERT INTO wellworn.format VALUES (3, '03.04.00_50_post_add_retry_failed_job_procedure.sql');
INSERT INTO wellworn.procrastinate_events VALUES (3, 2, 'deferred', '2027-01-04 15:31:32.140213+00');
INSERT INTO wellworn.procrastinate_jobs VALUES (2, 'b03d134e079b003aa3172663e2836b4d', 'wellworn.run', 0, NULL, NULL, '{"name": "0709f0b7a5574dcf84bf99aa08414b93", "ticket": "{\"wellworn_ticket\":1,\"workflow\":\"wellworn: 3\\nname: send-mail\\ntask: Send ${recipient} a mail with the subject ${subject} that says ${message}\\nsite: http://127.0.0.1:8025\\nbrowser: {locale: en-US, timezone: UTC, viewport: \\\"1280x720\\\"}\\nparameters:\\n  recipient: {type: string, example: ana@example.com}\\n  subject: {type: string, example: Lunch}\\n  message: {type: string, example: See you at noon}\\nsecrets: [password]\\n\\nlogin:\\n  at: /\\n  when: textbox \\\"Password\\\"\\n  inside: text \\\"demo\\\"\\n  steps:\\n    - {fill: textbox \\\"Username\\\", with: demo}\\n    - {fill: textbox \\\"Password\\\", with: ''${password}''}\\n    - click: button \\\"Log in\\\"\\n\\nsteps:\\n  - open: /compose\\n  - fill: textbox \\\"To\\\"\\n    with: ${recipient}\\n  - fill: textbox \\\"Subject\\\"\\n    with: ${subject}\\n  - fill: textbox \\\"Message\\\"\\n    with: ${message}\\n  - click: button \\\"Send\\\"\\n    irreversible: send\\n    recheck: [textbox \\\"To\\\", textbox \\\"Subject\\\", textbox \\\"Message\\\"]\\n    sends:\\n      request: POST /compose\\n      fields: {to: ''${recipient}'', subject: ''${subject}'', body: ''${message}''}\\n      free: [csrf]\\n      others: empty\\n    confirmed_by: Message sent\\n\\nfinal:\\n  - load: /sent\\n    one_more: row with \\\"${recipient}\\\" at \\\"To\\\"\\n    has: {Subject: ''${subject}''}\\n    next: any\\n\\nbackground:\\n  - {request: POST /drafts, why: ''it follows an edit, and a later submit sends the same values''}\\n\\nfingerprints:\\n  textbox \\\"Username\\\": {name: username, id: username, near: [Password]}\\n  textbox \\\"Password\\\": {name: password, id: password, near: [Username]}\\n  button \\\"Log in\\\": {id: login, type: submit}\\n  textbox \\\"To\\\": {name: to, id: to, near: [Subject, Message]}\\n  textbox \\\"Subject\\\": {name: subject, id: subject, near: [To, Message]}\\n  textbox \\\"Message\\\": {name: body, id: body, near: [To, Subject]}\\n  button \\\"Send\\\": {id: send, type: submit, near: [Sent, Contacts, Log out, Cancel]}\\n\",\"site\":\"http://127.0.0.1:8025\",\"params\":{\"recipient\":\"bo@example.com\",\"subject\":\"y\",\"message\":\"Hi\"},\"key\":\"queued#cf1b6dabef01ea45b67124f5bdfece40-1\",\"account\":\"\",\"retries\":2,\"policy\":\"send\",\"timeout\":10.0,\"defaulted\":[],\"browser\":{\"locale\":null,\"timezone\":null,\"viewport\":null},\"direct\":false,\"invocation\":\"{\\\"folder\\\": \\\"/srv/mail\\\", \\\"command\\\": \\\"batch\\\", \\\"arguments\\\": [\\\"send-mail.yaml\\\", \\\"queued.csv\\\"], \\\"flags\\\": {\\\"--key\\\": [\\\"queued\\\"]}, \\\"constants\\\": [], \\\"is_trial\\\": false}\"}"}', 'todo', NULL, 0, false, NULL);
INSERT INTO wellworn.runs OVERRIDING SYSTEM VALUE VALUES ('1fcb6f04d2a7', 'queued#d40287ac90c9732d7b4c865a1e08802a-1', '6e176adf219c9ad725976ad87ce0d740', 'send-mail', '/srv/mail/home/queued/send-mail.yaml', '165aa6e059ac9bb588826cfc5eb17cca', 'http://127.0.0.1:8025', '{"recipient": "bo@example.com", "subject": "x", "message": "Hi"}', '2027-01-04T15:31:27+00:00', 'succeeded', '{"status":"succeeded","reason":"","cause":null,"matches":null,"retryable":false,"proof":"fresh page","outputs":{},"answer":null,"writes":[{"number":1,"what":"send","request":"POST /compose","state":"proved","response":303,"proof":"fresh page","proof_failed":false}],"unproved":["message"],"branches":[],"items_done_before":0,"downloads":[],"healed":[],"blocked":[],"at_most_once":true,"way":"browser","why_browser":null,"fallback_required":false,"handed_over":null,"model_calls":0,"model_tokens":0,"candidate":null,"needs_approval":[],"repair":null,"workflow":"send-mail","run":"1fcb6f04d2a7","line":null,"column":null,"page":null,"seconds":2.15,"steps":[{"line":22,"step":"open /compose","started":0.07131938800011994,"seconds":0.0506476289992861,"outcome":"done"},{"line":23,"step":"fill textbox \"To\" with bo@example.com","started":0.3479622359991481,"seconds":0.19011315099851345,"outcome":"done"},{"line":25,"step":"fill textbox \"Subject\" with x","started":0.538168566999957,"seconds":0.15600327399806702,"outcome":"done"},{"line":27,"step":"fill textbox \"Message\" with Hi","started":0.6942639490007423,"seconds":0.10448336499757716,"outcome":"done"},{"line":29,"step":"click button \"Send\"","started":0.7988184210007603,"seconds":0.8313476939983957,"outcome":"done"}]}', 1, '', '{"folder": "/srv/mail", "command": "batch", "arguments": ["send-mail.yaml", "queued.csv"], "flags": {"--key": ["queued"], "--limit": ["1"]}, "constants": [], "is_trial": false}', NULL);
INSERT INTO wellworn.workflows VALUES ('165aa6e059ac9bb588826cfc5eb17cca', 'wellworn: 3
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
INSERT INTO wellworn.writes OVERRIDING SYSTEM VALUE VALUES ('1fcb6f04d2a7', 1, 'c717ef505794adef422f6c23d80acc3e', 'proved', '{"number":1,"what":"send","request":"POST /compose","state":"proved","response":303,"proof":"fresh page","proof_failed":false,"version":2,"write":"POST /compose","claim":"c717ef505794adef422f6c23d80acc3e","baseline":[0],"is_baseline_of_html":false,"list_total":null,"page":"http://127.0.0.1:8025/compose","created":null,"values":{"recipient":"bo@example.com","subject":"x"},"ids":{},"is_last_round":true,"ends_task":true,"at_most_once":true,"loop_item":null,"bookmark":null,"seals":{},"caveat":"","moved_proofs":[]}', 1);
SELECT pg_catalog.setval('wellworn.procrastinate_events_id_seq', 3, true);
SELECT pg_catalog.setval('wellworn.procrastinate_jobs_id_seq', 2, true);
SELECT pg_catalog.setval('wellworn.procrastinate_periodic_defers_id_seq', 1, false);
SELECT pg_catalog.setval('wellworn.procrastinate_workers_id_seq', 1, true);
SELECT pg_catalog.setval('wellworn.runs_rowid_seq', 1, true);
SELECT pg_catalog.setval('wellworn.writes_rowid_seq', 3, true);
ALTER TABLE ONLY wellworn.answers
    ADD CONSTRAINT answers_pkey PRIMARY KEY (ticket);
ALTER TABLE ONLY wellworn.procrastinate_events
    ADD CONSTRAINT procrastinate_events_pkey PRIMARY KEY (id);
ALTER TABLE ONLY wellworn.procrastinate_jobs
    ADD CONSTRAINT procrastinate_jobs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY wellworn.procrastinate_periodic_defers
    ADD CONSTRAINT procrastinate_periodic_defers_pkey PRIMARY KEY (id);
ALTER TABLE ONLY wellworn.procrastinate_periodic_defers
    ADD CONSTRAINT procrastinate_periodic_defers_unique UNIQUE (task_name, periodic_id, defer_timestamp);
ALTER TABLE ONLY wellworn.procrastinate_workers
    ADD CONSTRAINT procrastinate_workers_pkey PRIMARY KEY (id);
ALTER TABLE ONLY wellworn.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY wellworn.runs
    ADD CONSTRAINT runs_rowid_key UNIQUE (rowid);
ALTER TABLE ONLY wellworn.workflows
    ADD CONSTRAINT workflows_pkey PRIMARY KEY (digest);
ALTER TABLE ONLY wellworn.writes
    ADD CONSTRAINT writes_pkey PRIMARY KEY (run, number);
CREATE INDEX idx_procrastinate_jobs_worker_not_null ON wellworn.procrastinate_jobs USING btree (worker_id) WHERE ((worker_id IS NOT NULL) AND (status = 'doing'::wellworn.procrastinate_job_status));
CREATE INDEX idx_procrastinate_workers_last_heartbeat ON wellworn.procrastinate_workers USING btree (last_heartbeat);
CREATE INDEX procrastinate_events_job_id_fkey_v1 ON wellworn.procrastinate_events USING btree (job_id);
CREATE INDEX procrastinate_jobs_id_lock_idx_v1 ON wellworn.procrastinate_jobs USING btree (id, lock) WHERE (status = ANY (ARRAY['todo'::wellworn.procrastinate_job_status, 'doing'::wellworn.procrastinate_job_status]));
CREATE UNIQUE INDEX procrastinate_jobs_lock_idx_v1 ON wellworn.procrastinate_jobs USING btree (lock) WHERE (status = 'doing'::wellworn.procrastinate_job_status);
CREATE INDEX procrastinate_jobs_priority_idx_v1 ON wellworn.procrastinate_jobs USING btree (priority DESC, id) WHERE (status = 'todo'::wellworn.procrastinate_job_status);
CREATE INDEX procrastinate_jobs_queue_name_idx_v1 ON wellworn.procrastinate_jobs USING btree (queue_name);
CREATE UNIQUE INDEX procrastinate_jobs_queueing_lock_idx_v1 ON wellworn.procrastinate_jobs USING btree (queueing_lock) WHERE (status = 'todo'::wellworn.procrastinate_job_status);
CREATE INDEX procrastinate_periodic_defers_job_id_fkey_v1 ON wellworn.procrastinate_periodic_defers USING btree (job_id);
CREATE INDEX runs_key_idx ON wellworn.runs USING hash (key);
CREATE INDEX runs_request_idx ON wellworn.runs USING btree (request);
CREATE INDEX runs_started_idx ON wellworn.runs USING btree (started);
CREATE INDEX runs_status_idx ON wellworn.runs USING btree (status);
CREATE INDEX runs_workflow_site_account_rowid_idx ON wellworn.runs USING btree (workflow, site, account, rowid);
CREATE INDEX writes_claim_idx ON wellworn.writes USING btree (claim);
CREATE TRIGGER procrastinate_jobs_notify_queue_job_aborted_v1 AFTER UPDATE OF abort_requested ON wellworn.procrastinate_jobs FOR EACH ROW WHEN (((old.abort_requested = false) AND (new.abort_requested = true) AND (new.status = 'doing'::wellworn.procrastinate_job_status))) EXECUTE FUNCTION wellworn.procrastinate_notify_queue_abort_job_v1();
CREATE TRIGGER procrastinate_jobs_notify_queue_job_inserted_v1 AFTER INSERT ON wellworn.procrastinate_jobs FOR EACH ROW WHEN ((new.status = 'todo'::wellworn.procrastinate_job_status)) EXECUTE FUNCTION wellworn.procrastinate_notify_queue_job_inserted_v1();
CREATE TRIGGER procrastinate_trigger_abort_requested_events_v1 AFTER UPDATE OF abort_requested ON wellworn.procrastinate_jobs FOR EACH ROW WHEN ((new.abort_requested = true)) EXECUTE FUNCTION wellworn.procrastinate_trigger_abort_requested_events_procedure_v1();
CREATE TRIGGER procrastinate_trigger_delete_jobs_v1 BEFORE DELETE ON wellworn.procrastinate_jobs FOR EACH ROW EXECUTE FUNCTION wellworn.procrastinate_unlink_periodic_defers_v1();
CREATE TRIGGER procrastinate_trigger_scheduled_events_v1 AFTER INSERT OR UPDATE ON wellworn.procrastinate_jobs FOR EACH ROW WHEN (((new.scheduled_at IS NOT NULL) AND (new.status = 'todo'::wellworn.procrastinate_job_status))) EXECUTE FUNCTION wellworn.procrastinate_trigger_function_scheduled_events_v1();
CREATE TRIGGER procrastinate_trigger_status_events_insert_v1 AFTER INSERT ON wellworn.procrastinate_jobs FOR EACH ROW WHEN ((new.status = 'todo'::wellworn.procrastinate_job_status)) EXECUTE FUNCTION wellworn.procrastinate_trigger_function_status_events_insert_v1();
CREATE TRIGGER procrastinate_trigger_status_events_update_v1 AFTER UPDATE OF status ON wellworn.procrastinate_jobs FOR EACH ROW EXECUTE FUNCTION wellworn.procrastinate_trigger_function_status_events_update_v1();
ALTER TABLE ONLY wellworn.procrastinate_events
    ADD CONSTRAINT procrastinate_events_job_id_fkey FOREIGN KEY (job_id) REFERENCES wellworn.procrastinate_jobs(id) ON DELETE CASCADE;
ALTER TABLE ONLY wellworn.procrastinate_jobs
    ADD CONSTRAINT procrastinate_jobs_worker_id_fkey FOREIGN KEY (worker_id) REFERENCES wellworn.procrastinate_workers(id) ON DELETE SET NULL;
ALTER TABLE ONLY wellworn.procrastinate_periodic_defers
    ADD CONSTRAINT procrastinate_periodic_defers_job_id_fkey FOREIGN KEY (job_id) REFERENCES wellworn.procrastinate_jobs(id);
